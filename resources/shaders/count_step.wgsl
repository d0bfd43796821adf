// The count lives on the GPU, so that many steps go in one submission.
@group(0) @binding(0) var<storage, read_write> steps_done: u32;

@compute @workgroup_size(1)
fn main() {
    steps_done += 1u;
}
