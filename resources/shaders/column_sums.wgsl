// A bias's gradient. A workgroup sums 32 columns, its threads each taking every 32nd row.
@group(0) @binding(0) var<storage, read> rows: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4<f32>>;

var<workgroup> parts: array<vec4<f32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let per_row = arrayLength(&sums);
    let column = group.x * 8u + lane % 8u;
    var sum = vec4(0.0);
    for (var at = lane / 8u * per_row + column; at < arrayLength(&rows); at += 32u * per_row) {
        sum += rows[at];
    }
    parts[lane] = sum;
    workgroupBarrier();
    if lane < 8u {
        for (var part = 1u; part < 32u; part++) {
            sum += parts[part * 8u + lane];
        }
        sums[column] = sum;
    }
}
