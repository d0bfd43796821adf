// Softmax and cross-entropy, a sample to a thread. The logits are replaced by their gradient.
@group(0) @binding(0) var<storage, read> labels: array<u32>;
@group(0) @binding(1) var<storage, read_write> logits: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> losses: array<f32>;

const VECTORS = {{ classes // 4 }}u;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let first = id.x * VECTORS;
    let label = labels[id.x];
    var tops = logits[first];
    for (var i = 1u; i < VECTORS; i++) {
        tops = max(tops, logits[first + i]);
    }
    let top = max(max(tops.x, tops.y), max(tops.z, tops.w));
    var total = 0.0;
    for (var i = 0u; i < VECTORS; i++) {
        total += dot(exp(logits[first + i] - top), vec4(1.0));
    }
    losses[id.x] = log(total) + top - logits[first + label / 4u][label % 4u];
    for (var i = 0u; i < VECTORS; i++) {
        let wanted = vec4<f32>(vec4(i * 4u) + vec4(0u, 1u, 2u, 3u) == vec4(label));
        logits[first + i] = (exp(logits[first + i] - top) / total - wanted) / f32(arrayLength(&labels));
    }
}
