# Two machines with four GPUs each and a shared output folder.
# On each, pass its --machine_rank and the first machine's address as --main_process_ip.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
machine_rank: 0
num_processes: 8
gpu_ids: all
main_process_port: 29500
rdzv_backend: static
same_network: true
use_cpu: false
