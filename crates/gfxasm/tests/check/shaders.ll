; Graphics shaders, for the counters and hazards of interpolation, images and exports. They draw nothing useful.

define amdgpu_ps void @pixel(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x i32> inreg %buffer, i32 inreg %m0, float %i, float %j, i32 %n) {
entry:
  %x = call float @attribute(float %i, float %j, i32 %m0)
  %y = call float @attribute(float %j, float %x, i32 %m0)
  %first = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %x, float %y, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  br label %loop
loop:
  %sum = phi <4 x float> [ %first, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %u = extractelement <4 x float> %sum, i32 1
  %v = extractelement <4 x float> %sum, i32 3
  %far = call <4 x float> @llvm.amdgcn.image.sample.d.2d.v4f32.f32.f32(i32 15, float %v, float %x, float %u, float %i, float %y, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %n, i32 %count, <8 x i32> %image, i32 0, i32 0)
  %four = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 1, float %v, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0)
  %size = call <4 x float> @llvm.amdgcn.image.getresinfo.2d.v4f32.i32(i32 15, i32 %count, <8 x i32> %image, i32 0, i32 0)
  %plain = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %buffer, i32 %count, i32 0, i32 0)
  %old = call i32 @llvm.amdgcn.image.atomic.add.2d.i32.i32(i32 %n, i32 %count, i32 %n, <8 x i32> %image, i32 0, i32 0)
  %a = fmul <4 x float> %far, %texel
  %b = fmul <4 x float> %four, %plain
  %c = fadd <4 x float> %a, %b
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> %c, i32 15, i32 %count, i32 %n, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.v4f32(<4 x float> %b, <4 x i32> %buffer, i32 %n, i32 0, i32 0)
  %next = fdiv <4 x float> %c, %size
  %more = add i32 %count, %old
  %again = icmp ult i32 %more, %n
  br i1 %again, label %loop, label %done
done:
  %r = extractelement <4 x float> %next, i32 0
  %g = extractelement <4 x float> %next, i32 2
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %u, float %v, i1 0, i1 0)
  %late = call float @attribute(float %r, float %g, i32 %m0)
  call void @llvm.amdgcn.exp.f32(i32 1, i32 15, float %late, float %late, float %x, float 1.0, i1 1, i1 1)
  ret void
}

define amdgpu_gs void @positions(<4 x i32> inreg %buffer, float %x, i32 %n) {
entry:
  br label %loop
loop:
  %value = phi float [ %x, %entry ], [ %scaled, %loop ]
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %value, float %x, float %x, float 1.0, i1 0, i1 0)
  %loaded = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %n, i32 0, i32 1)
  call void @llvm.amdgcn.exp.f32(i32 13, i32 3, float %loaded, float %x, float poison, float poison, i1 1, i1 0)
  %scaled = fmul float %value, %loaded
  %again = fcmp olt float %scaled, 9.0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The test keeps the lines of one generation.
define internal float @attribute(float %i, float %j, i32 inreg %m0) alwaysinline {
;gfx6  %a = call float @llvm.amdgcn.interp.p1(float %i, i32 0, i32 1, i32 %m0)
;gfx6  %b = call float @llvm.amdgcn.interp.p2(float %a, float %j, i32 0, i32 1, i32 %m0)
;gfx11 %p = call float @llvm.amdgcn.lds.param.load(i32 0, i32 1, i32 %m0)
;gfx11 %q = call float @llvm.amdgcn.lds.param.load(i32 1, i32 2, i32 %m0)
;gfx11 %a = call float @llvm.amdgcn.interp.inreg.p10(float %p, float %i, float %p)
;gfx11 %b = call float @llvm.amdgcn.interp.inreg.p2(float %q, float %j, float %a)
  ret float %b
}
