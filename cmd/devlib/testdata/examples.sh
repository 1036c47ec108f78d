# What the manual's examples take for granted. Each page starts with this, in an empty home.
set -e
export DEVLIB_MIRROR=$TOOLS/mirror DEVLIB_OFFLINE=1
PATH=$TOOLS/llvm/15/bin:$TOOLS/clang/15/bin:$PATH:$TOOLS/cmake/bin
ln -s "$TOOLS/llvm/15" llvm
mkdir work
cd work

cp "$TOOLS/libs/rocm-6.0/ocml.bc" .
echo 'kernel void k(global float *x) { *x = exp(*x); }' >kernel.cl
llvm-as -o kernel.bc <<'IR'
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
declare float @__nv_sinf(float)
define void @k(ptr %indices, ptr %out) {
  %i = load i64, ptr %indices
  %x = sitofp i64 %i to float
  %y = call float @__nv_sinf(float %x)
  %at = getelementptr { float, i64 }, ptr %out, i64 %i
  store float %y, ptr %at
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1}
IR
set +e
