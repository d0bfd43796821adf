// Passes once over a block of memory: to "copy" it, to "compare" it with another, to "fill" it with a pattern or to
// "verify" that. A thread takes four vectors, and neighbours touch neighbouring addresses.
{% include "hash.wgsl" %}

{% if job in ("fill", "verify") %}
// Each word depends on its address and its block, so that memory which appears twice is found.
struct Pattern { key: u32, invert: u32 }
@group(0) @binding(0) var<uniform> pattern: Pattern;

fn wanted(at: u32) -> vec4<u32> {
    return mix_bits(four_from(at) ^ vec4(pattern.key)) ^ vec4(pattern.invert);
}
{% else %}
@group(0) @binding(0) var<storage, read> original: array<vec4<u32>>;

fn wanted(at: u32) -> vec4<u32> {
    return original[at];
}
{% endif %}

{% if job in ("fill", "copy") %}
@group(0) @binding(1) var<storage, read_write> block: array<vec4<u32>>;
{% else %}
@group(0) @binding(1) var<storage, read> block: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> wrong_words: atomic<u32>;
{% endif %}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let at = group.x * 1024u + lane;
{% for part in range(4) %}
    let wanted{{ part }} = wanted(at + {{ part * 256 }}u);
{% endfor %}
{% if job in ("fill", "copy") %}
    {% for part in range(4) %}
    block[at + {{ part * 256 }}u] = wanted{{ part }};
    {% endfor %}
{% else %}
    var wrong = vec4(0u);
    {% for part in range(4) %}
    wrong += vec4<u32>(block[at + {{ part * 256 }}u] != wanted{{ part }});
    {% endfor %}
    // Capped, so that a wholly dead block neither wraps the count nor takes seconds to count.
    if any(wrong != vec4(0u)) && atomicLoad(&wrong_words) < 1000000u {
        atomicAdd(&wrong_words, wrong.x + wrong.y + wrong.z + wrong.w);
    }
{% endif %}
}
