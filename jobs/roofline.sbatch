#!/bin/bash
# Measures a compute node's roofs and places a program under them:  sbatch roofline.sbatch ./app ARGUMENT...
# The reports go to spot-JOBID/ beside the job's output, also after a crash or the time limit.

# Site settings; add --account and --partition if they are needed. Other jobs on the node would lower its roofs.
#SBATCH --job-name=spot-roofline
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --exclusive
#SBATCH --time=00:30:00
# module load spot
launcher=${LAUNCHER:-mpirun} # or srun, or "srun --mpi=pmix"
roofs=${ROOFS:-roofs-$SLURM_JOB_ID.csv} # measured unless the file exists and was not disturbed

: "${1:?name the program after the script}"
if [ ! -s "$roofs" ] || grep -q '^disturbed,' "$roofs"; then spot-roofs -o "$roofs" || exit; fi
read -ra launch <<<"$launcher"

# Bash runs a trap only once spot-run has ended, so the chart is printed after a time limit too.
trap : TERM
folder=spot-$SLURM_JOB_ID${SLURM_RESTART_COUNT:+r$SLURM_RESTART_COUNT}
while [ -e "$folder" ]; do folder+=+; done # a cluster's job ids come round again
spot-run --output "$folder" --platform "$roofs" -- "${launch[@]}" "$@"
status=$?
spot-report --view roofline --platform "$roofs" -o "$folder/roofline.txt" "$folder/spot.h5" && cat "$folder/roofline.txt"
exit $status
