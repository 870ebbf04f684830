//! What the parts of an image instruction's name say about its address and its data.

/// The flags that follow from a name such as `image_sample_c_d_cl_o`.
pub fn flags(layout: &str, name: &str) -> Vec<String> {
    let flag = |part: &str| match part {
        "o" => Some("+texel_offset"),
        "b" => Some("+bias"),
        "c" => Some("+compare"),
        "d" | "cd" => Some("+gradients"),
        "g16" => Some("+short_gradients"),
        "l" | "cl" | "mip" => Some("+level"),
        "resinfo" => Some("+no_coordinates"),
        "gather4" | "gather4h" => Some("+gather"),
        "cmpswap" | "fcmpswap" => Some("+compare_swap"),
        "pck" | "lod" | "get" => Some("-d16"),
        _ => None,
    };
    name.split('_').filter(|_| layout == "image").filter_map(flag).map(str::to_owned).collect()
}
