// A fresh batch for each step: every sample is its class's pattern under noise. As network.make_batch.
{% include "hash.wgsl" %}

struct Settings { width: u32, signal: f32 }

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> steps_done: u32;
@group(0) @binding(2) var<storage, read_write> inputs: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> labels: array<u32>;

fn spread(bits: vec4<u32>) -> vec4<f32> {
    return vec4<f32>(bits >> vec4(8u)) / 8388608.0 - 1.0;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let per_row = settings.width / 4u;
    let row = id.x / per_row;
    let column = id.x % per_row;
    let key = mix_bits(vec4(steps_done + 1u));
    let label = mix_bits(vec4(row) ^ ~key).x % {{ classes }}u;
    let pattern = spread(mix_bits(four_from(label * per_row + column)));
    inputs[id.x] = settings.signal * pattern + spread(mix_bits(four_from(id.x) ^ key));
    if column == 0u {
        labels[row] = label;
    }
}
