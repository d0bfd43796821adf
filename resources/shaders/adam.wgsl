// One step of Adam on one tensor. As network.Trainer.
@group(0) @binding(0) var<uniform> learning_rate: f32;
@group(0) @binding(1) var<storage, read> steps_done: u32;
@group(0) @binding(2) var<storage, read> gradients: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> values: array<vec4<f32>>;
@group(0) @binding(4) var<storage, read_write> means: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> squares: array<vec4<f32>>;

const BETA_1: f32 = {{ beta_1 }};
const BETA_2: f32 = {{ beta_2 }};

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&values) {
        return;
    }
    let gradient = gradients[id.x];
    let mean = BETA_1 * means[id.x] + (1.0 - BETA_1) * gradient;
    let square = BETA_2 * squares[id.x] + (1.0 - BETA_2) * gradient * gradient;
    means[id.x] = mean;
    squares[id.x] = square;
    let number = f32(min(steps_done + 1u, 10000u));
    let scale = sqrt(square / (1.0 - pow(BETA_2, number))) + {{ epsilon }};
    values[id.x] -= learning_rate * mean / (1.0 - pow(BETA_1, number)) / scale;
}
