// C (m by n) = A (m by k) times B (k by n), where either may be stored transposed. m and n are multiples of 128.
// A workgroup makes 128 by 128 of C, and a thread 8 by 8. The template unrolls the inner loops, because naga
// guards each loop against running for ever, and drivers then do not unroll it.
struct Shape { m: u32, n: u32, k: u32 }

@group(0) @binding(0) var<uniform> shape: Shape;
@group(0) @binding(1) var<storage, read> a: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> b: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> c: array<vec4<f32>>;
{% if finish != "none" %}
// The biases, or for "slope" the activations that the gradient passes back through.
@group(0) @binding(4) var<storage, read> extra: array<vec4<f32>>;
{% endif %}

// 16 steps of k for 128 rows of A, and then for 128 columns of B.
var<workgroup> tiles: array<vec4<f32>, 1024>;

fn store(row: u32, column: u32, sum: vec4<f32>) {
    let at = row * (shape.n / 4u) + column;
{% if finish == "bias" %}
    c[at] = sum + extra[column];
{% elif finish == "activate" %}
    let z = sum + extra[column];
    c[at] = z * inverseSqrt(1.0 + z * z);
{% elif finish == "slope" %}
    let room = max(1.0 - extra[at] * extra[at], vec4(0.0));
    c[at] = sum * room * sqrt(room);
{% else %}
    c[at] = sum;
{% endif %}
}

{# A thread fetches a block of 4 by 4, and stores whole vectors: writing part of one would be a race. #}
{% macro fetch(name, along_k, side, tile) %}
    {% if along_k %}
        let stride = shape.k / 4u;
        let at = ({{ tile }} * 128u + across * 4u) * stride + start / 4u + down;
        return transpose(mat4x4(
    {% else %}
        let stride = shape.{{ side }} / 4u;
        let at = (start + down * 4u) * stride + {{ tile }} * 32u + across;
        return (mat4x4(
    {% endif %}
            {{ name }}[at], {{ name }}[at + stride], {{ name }}[at + 2u * stride], {{ name }}[at + 3u * stride]
        ));
{% endmacro %}
fn fetch(half: u32, across: u32, down: u32, tile: vec3<u32>, start: u32) -> mat4x4<f32> {
    if half == 0u {
{{ fetch("a", not transpose_a, "m", "tile.y") }}
    } else {
{{ fetch("b", transpose_b, "n", "tile.x") }}
    }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // Half the threads fetch A, and half B. Eight neighbours store side by side, each to its own bank.
    let half = (lane >> 7u) & 1u;
    let across = (lane & 7u) + ((lane >> 5u) & 3u) * 8u;
    let down = (lane >> 3u) & 3u;
    let x = lane & 15u;
    let y = (lane >> 4u) & 15u;
{% for row in range(8) %}
    var left{{ row }} = vec4(0.0); var right{{ row }} = vec4(0.0);
{% endfor %}

    var block = fetch(half, across, down, tile, 0u);
    for (var start = 16u; start <= shape.k; start += 16u) {
{% for step in range(4) %}
        tiles[half * 512u + down * 128u + across + {{ step * 32 }}u] = block[{{ step }}];
{% endfor %}
        workgroupBarrier();
        if start < shape.k {  // the next block arrives while this one is multiplied
            block = fetch(half, across, down, tile, start);
        }
{% for step in range(16) %}
        {
            let a0 = tiles[y + {{ step * 32 }}u]; let a1 = tiles[y + {{ step * 32 + 16 }}u];
            let b0 = tiles[x + {{ step * 32 + 512 }}u]; let b1 = tiles[x + {{ step * 32 + 528 }}u];
    {% for row in range(8) %}
            left{{ row }} = fma(vec4(a{{ row // 4 }}[{{ row % 4 }}]), b0, left{{ row }});
            right{{ row }} = fma(vec4(a{{ row // 4 }}[{{ row % 4 }}]), b1, right{{ row }});
    {% endfor %}
        }
{% endfor %}
        workgroupBarrier();
    }
{% for row in range(8) %}
    store(tile.y * 128u + y * 4u + {{ row // 4 * 64 + row % 4 }}u, tile.x * 32u + x, left{{ row }});
    store(tile.y * 128u + y * 4u + {{ row // 4 * 64 + row % 4 }}u, tile.x * 32u + x + 16u, right{{ row }});
{% endfor %}
}
