__attribute__((noinline)) int pick(int x) {
    int values[20];
    for (int i = 0; i < 20; i++) values[i] = i * x;
    return values[x & 15];
}

constant float weights[5] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};

kernel void smooth(global float *out, global const float *in, local float *tile, int count) {
    int item = __builtin_amdgcn_workitem_id_x();
    tile[item] = in[pick(item)];
    __builtin_amdgcn_s_barrier();
    float sum = 0;
    for (int i = 0; i < count; i++) sum += tile[item + i] * weights[i % 5];
    out[item] = sum;
}
