// Kernels that make a compiler use each counter and meet many hazards. They compute nothing useful.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define VECTOR(name, type, n) typedef type name __attribute__((ext_vector_type(n)))
VECTOR(f4, float, 4); VECTOR(f8, float, 8); VECTOR(f16, float, 16); VECTOR(f32, float, 32); VECTOR(d4, double, 4);
VECTOR(h2, half, 2); VECTOR(h4, half, 4); VECTOR(h8, half, 8); VECTOR(h16, half, 16); VECTOR(h32, half, 32);
VECTOR(i2, int, 2); VECTOR(i4, int, 4); VECTOR(i8, int, 8); VECTOR(u2, unsigned, 2);
#define LANE __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARRIER() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
                   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define UNROLL _Pragma("unroll")

kernel void tiles(global const float *a, global const float *b, global float *c, int n) {
    local float left[16][17], right[16][17];
    int x = LANE & 15, y = LANE >> 4;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        left[y][x] = a[(GROUP + y) * n + t + x];
        right[y][x] = b[(t + y) * n + x];
        BARRIER();
        UNROLL for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        BARRIER();
    }
    c[GROUP * 256 + LANE] = sum;
}

kernel void histogram(global const unsigned char *in, global int *out, global long *total, int n) {
    local int bins[256];
    bins[LANE] = 0;
    BARRIER();
    for (int i = LANE; i < n; i += 256) out[i] = __atomic_fetch_add(&bins[in[i]], i, __ATOMIC_RELAXED);
    BARRIER();
    int old = __atomic_fetch_add(&out[LANE], bins[LANE], __ATOMIC_SEQ_CST);
    long expected = old;
    while (!__atomic_compare_exchange_n(total, &expected, expected * 3, 0, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {}
}

kernel void streams(global const f4 *restrict in, global f4 *restrict out, constant int *stride) {
    f4 held[20];
    UNROLL for (int i = 0; i < 20; i++) held[i] = in[LANE + stride[i]];
    UNROLL for (int i = 0; i < 20; i++) out[LANE + stride[i + 32]] = held[i] / held[19 - i];
}

#ifndef __GFX6__
kernel void anywhere(global int *far, int n) {
    local int near[128];
    int mine[64];
    for (int i = 0; i < 64; i++) mine[i] = far[i * LANE], near[i] = i;
    int *p = n > LANE ? (int *)far : n & 1 ? (int *)near : (int *)mine;
    for (int i = 0; i < n; i++) p[p[i] & 63] += p[i + 1] * far[i] + near[p[i + 2] & 63];
    far[LANE] = mine[n & 63];
}
#endif

kernel void lanes(global int *data, int n) {
    int value = data[LANE];
    for (int i = 0; i < n; i++) {
        value += __builtin_amdgcn_readlane(value, __builtin_amdgcn_readfirstlane(value) & 31);
        value ^= __builtin_amdgcn_ds_swizzle(value, 0x41f) + data[__builtin_amdgcn_readfirstlane(value)];
        if (__builtin_amdgcn_ballot_w64(value > i) & 5) value = data[value];
#if !defined(__GFX6__) && !defined(__GFX7__)
        value += __builtin_amdgcn_update_dpp(0, value, 0x111, 15, 15, true);
        value *= __builtin_amdgcn_update_dpp(value, value * 3, 0xb1, 3, 15, false);
        value -= __builtin_amdgcn_ds_bpermute(value, i);
#endif
#if __has_builtin(__builtin_amdgcn_permlanex16)
        if (value > 7) value = __builtin_amdgcn_permlanex16(value, value, n, i, false, false);
#endif
#if __has_builtin(__builtin_amdgcn_permlane32_swap)
        u2 swapped = __builtin_amdgcn_permlane32_swap(value, value + 1, false, false);
        value = swapped.x * swapped.y;
#endif
    }
    __builtin_amdgcn_s_setreg(1 | 3 << 11, __builtin_amdgcn_readfirstlane(value));
    data[LANE] = value + __builtin_amdgcn_s_getreg(1 | 3 << 11);
}

kernel void narrow(global half *h, global short *s, global char *c, global double *d, global h2 *out) {
    local half shared[256];
    shared[LANE] = h[LANE * 7];
    BARRIER();
    h2 pair = {h[s[LANE]], h[c[LANE]]}, other = {shared[s[LANE + 1]], shared[c[LANE + 1]]};
    out[LANE] = pair * other + (h2){pair.y / other.x, (half)__builtin_sqrtf(pair.x)};
    d[LANE] = __builtin_sqrt(d[LANE] / d[LANE + 1]);
    s[LANE] = s[LANE + 9] / c[LANE + 3];
#if __has_builtin(__builtin_amdgcn_fdot2)
    d[0] = __builtin_amdgcn_fdot2(pair, other, __builtin_amdgcn_fdot2(other, other, 1, false), false);
#endif
#if __has_builtin(__builtin_amdgcn_cvt_sr_fp8_f32)
    int bytes = __builtin_amdgcn_cvt_sr_fp8_f32(pair.x, LANE, 0, 1);
    bytes = __builtin_amdgcn_cvt_sr_fp8_f32(pair.y, LANE, bytes, 3);
    s[0] = __builtin_amdgcn_cvt_pk_fp8_f32(other.x, other.y, bytes, true) / 3;
#endif
}

__attribute__((noinline)) float helper(global float *p, float x, int n) { return n > 3 ? p[n] / x : x; }

kernel void calls(global float *p, int n) {
    float held = p[LANE + 1];
    for (int i = 0; i < n; i++) p[i] = helper(p, p[LANE], i) + held;
}

// A loop of two chained products, whose results feed ordinary arithmetic, LDS and a store.
#define PRODUCT(name, In, Out, call)                                            \
    kernel void name(global In *in, global Out *out, int n) {                   \
        local In staged[128];                                                   \
        Out c = out[LANE], other = 0;                                           \
        for (int i = 0; i < n; i++) {                                           \
            staged[LANE] = in[i * 64 + LANE];                                   \
            BARRIER();                                                          \
            In a = staged[LANE ^ 1], b = in[i + LANE];                          \
            c = call;                                                           \
            if (i & 4) other += c * c;                                          \
            c = call;                                                           \
            __builtin_memcpy(&a, &c, sizeof a < sizeof c ? sizeof a : sizeof c);\
            c = call;                                                           \
            if (n & 2) out[i] = c;                                              \
        }                                                                       \
        out[LANE] = c + other;                                                  \
    }
#if __has_builtin(__builtin_amdgcn_mfma_f32_4x4x1f32)
PRODUCT(mfma_4, float, f4, __builtin_amdgcn_mfma_f32_4x4x1f32(a, b, c, 0, 0, 0))
PRODUCT(mfma_16, h4, f4, __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0))
PRODUCT(mfma_32, h4, f16, __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, c, 0, 0, 0))
PRODUCT(mfma_blocks, float, f32, __builtin_amdgcn_mfma_f32_32x32x1f32(a, b, c, 0, 0, 0))
#endif
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
PRODUCT(mfma_f64_16, double, d4, __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, c, 0, 0, 0))
PRODUCT(mfma_f64_4, double, double, __builtin_amdgcn_mfma_f64_4x4x4f64(a, b, c, 0, 0, 0))
#endif
#if defined(__gfx942__) || defined(__gfx950__)
PRODUCT(smfmac, h8, f4, __builtin_amdgcn_smfmac_f32_16x16x32_f16(a.lo, b, c, i, 0, 0))
#endif
#if __has_builtin(__builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4)
PRODUCT(mfma_wide, i8, f4, __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(a, b, c, 0, 4, 0, i, 0, n))
PRODUCT(mfma_narrow, i8, f16, __builtin_amdgcn_mfma_scale_f32_32x32x64_f8f6f4(a, b, c, 4, 2, 0, 0, 0, 0))
#endif
#if __has_builtin(__builtin_amdgcn_wmma_f32_16x16x32_f16)
PRODUCT(wmma, h16, f8, __builtin_amdgcn_wmma_f32_16x16x32_f16(0, a, 0, b, 0, c, false, false))
PRODUCT(wmma_bytes, i8, i8, __builtin_amdgcn_wmma_i32_16x16x64_iu8(0, a, 0, b, c, false, false))
PRODUCT(swmmac, h32, f8, __builtin_amdgcn_swmmac_f32_16x16x64_f16(0, a.lo, 0, b, c, i, false, false))
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
PRODUCT(wmma, h8, f8, __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c))
PRODUCT(swmmac, h16, f8, __builtin_amdgcn_swmmac_f32_16x16x32_f16_w32(a.lo, b, c, i))
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32) && !defined(__GFX12__)
PRODUCT(wmma, h16, f8, __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c))
#elif __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w64) && !defined(__GFX12__)
PRODUCT(wmma, h16, f4, __builtin_amdgcn_wmma_f32_16x16x16_f16_w64(a, b, c))
#endif
