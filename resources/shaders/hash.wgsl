// The same mixing as network.mix, so that NumPy can make the same data.
fn mix_bits(seed: vec4<u32>) -> vec4<u32> {
    var x = seed;
    x = (x ^ (x >> vec4(16u))) * 0x85ebca6bu;
    x = (x ^ (x >> vec4(13u))) * 0xc2b2ae35u;
    return x ^ (x >> vec4(16u));
}

fn four_from(index: u32) -> vec4<u32> {
    return vec4(index * 4u) + vec4(0u, 1u, 2u, 3u);
}
