__constant int table[8] = {1, 2, 3, 5, 8, 13, 21, 34};
static __constant char message[] = "hello, world";
__global int counter = 3, zeros[100];
__global int *__global pointer = &counter;

__attribute__((noinline)) static int scaled(int x) { return table[x & 7] * x + counter + message[x & 7]; }
__attribute__((noinline)) int squared(int x) { return x * x + zeros[x]; }

__kernel void sum(__global int *out, int count) {
    int lane = __builtin_amdgcn_workitem_id_x(), total = *pointer;
    for (int i = 0; i < count; i++)
        total += lane > i ? scaled(i + lane) : squared(i);
    out[lane] = total;
}

__kernel void scale(__global float *values, float factor) { values[0] = factor * values[1]; }
