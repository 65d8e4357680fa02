.globl test
.p2align 8
.type test,@function
test:
s_load_b128 s[4:7], s[0:1], 0
s_waitcnt lgkmcnt(0)
s_mov_b64 s[12:13],s[4:5]
s_mov_b32 s14,999
s_mov_b32 s15,0x31016fac
a: .rept 20
buffer_load_b32 v4,v0,s[12:15],0 offen
.endr
s_branch a
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel test
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 24
.amdhsa_group_segment_fixed_size 256
.amdhsa_private_segment_fixed_size 16
.amdhsa_enable_private_segment 1
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_user_sgpr_count 15
.amdhsa_wavefront_size32 1

.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {.name: test, .symbol: test.kd, .wavefront_size: 32,
   .sgpr_count: 24, .vgpr_count: 16,
   .max_flat_workgroup_size: 256, .kernarg_segment_size: 16,
   .kernarg_segment_align: 8, .group_segment_fixed_size: 256,
   .private_segment_fixed_size: 16,
   .args: [{.offset: 0, .size: 16, .value_kind: by_value}]}
.end_amdgpu_metadata
