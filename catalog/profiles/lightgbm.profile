Name: lightgbm
Prefers-Static: NCCL
Shared-Switch: BUILD_WITH_SHARED_NCCL
