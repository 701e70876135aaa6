# pre-commit has no type tags for several of these suffixes, so the hooks select by name.
# A file with no suffix is passed on too: offlint tells from its first line whether it is a script.
- id: offlint
  name: offlint
  description: Find GPU-offload and MPI faults in Fortran, C, C++ and job scripts.
  entry: offlint check
  language: golang
  require_serial: true
  files: &sources '(?i)(^|/)[^./]+$|\.(f|for|ftn|f77|f90|f95|f03|f08|f18|fpp|cuf|fh|fi|h90|fypp|c|cc|cpp|cxx|c\+\+|cu|hip|sycl|h|hh|hpp|hxx|cuh|inc|inl|ipp|tpp|txx|tcc|sh|bash|slurm|sbatch|pbs|lsf|job|csh|tcsh)$'

- id: offlint-fix
  name: offlint (fix)
  description: Find GPU-offload and MPI faults, and apply the safe fixes.
  entry: offlint check --fix
  language: golang
  require_serial: true
  files: *sources

- id: offlint-system
  name: offlint
  description: Find GPU-offload and MPI faults with an offlint that is already installed.
  entry: offlint check
  language: system
  require_serial: true
  files: *sources
