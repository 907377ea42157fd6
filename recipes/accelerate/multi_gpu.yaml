# One machine with several GPUs. Set --num_processes to their number.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
machine_rank: 0
num_processes: 2
gpu_ids: all
use_cpu: false
