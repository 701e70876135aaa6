package jobs

import "sync"

// A launcher is the command-line syntax of a program that starts ranks.
//
// The options are from general knowledge of the launchers' manuals. One that is missing here only ends the reading of its segment.
type launcher struct {
	options func() optionSet
	// spreads says that ranks go to every node of the allocation, and do not fill one node after another.
	spreads bool
}

const longestProgram = len("mpiexec_mpt")

func lazily(names map[meaning]string) func() optionSet {
	return sync.OnceValue(func() optionSet { return optionsOf(names) })
}

// mpirun joins the options of Intel MPI, MPICH, Open MPI and Cray PALS: a script seldom shows which it means.
var mpirun = &launcher{options: lazily(map[meaning]string{
	ranks: "n np c", ranksPerNode: "ppn perhost grr N npernode", hosts: "host hosts H", hostFile: "f hostfile machinefile machine",
	mapping: "map-by npersocket rankfile rf", spreading: "rr bynode pernode loadbalance nolocal", overcommit: "oversubscribe use-hwthread-cpus",
	localSetting: "env", globalSetting: "genv", forwarding: "x envlist genvlist", component: "mca gmca",
	standalone: "h help V version info configfile app", paired: "prtemca pmixmca",
	valued: `wdir gwdir wd path gpath bind-to binding rank-by bootstrap bootstrap-exec launcher launcher-exec iface prefix d depth cpu-bind
		mem-bind gpu-bind cpu-set cpus-per-proc cpus-per-rank output-filename outfile-pattern errfile-pattern prepend-pattern timeout gtool s stdin rmk`,
	flag: `l prepend-rank v verbose q quiet genvall genvnone envall envnone print-rank-map print-all-exitcodes ordered-output check_mpi trace aps
		allow-run-as-root report-bindings display-map display-allocation tag-output timestamp-output bind-to-core bind-to-socket bind-to-none
		nooversubscribe gpu no-transfer line-buffer label`,
})}

var slurmOptions = map[meaning]string{
	ranks: "n ntasks", ranksPerNode: "ntasks-per-node tasks-per-node", nodes: "N nodes", cpusPerRank: "c cpus-per-task", hosts: "w nodelist",
	hostFile: "F nodefile", mapping: "m distribution ntasks-per-socket ntasks-per-core ntasks-per-gpu het-group jobid r relative",
	overcommit: "O overcommit", forwarding: "export", standalone: "h help usage V version test-only",
	valued: `A account p partition q qos t time J job-name o output e error i input C constraint D chdir G gpus gres gpus-per-node gpus-per-task
		gpu-bind cpu-bind cpu_bind mem-bind mem mem-per-cpu mem-per-gpu cpus-per-gpu mpi hint threads-per-core x exclude reservation d dependency a array
		network mail-type mail-user signal`,
	flag: "l label u unbuffered v verbose Q quiet exclusive exact overlap pty K kill-on-bad-exit multi-prog E preserve-env parsable",
}

var srun = &launcher{spreads: true, options: lazily(slurmOptions)}

var aprun = &launcher{options: lazily(map[meaning]string{
	ranks: "n pes", ranksPerNode: "N pes-per-node", hosts: "L node-list", hostFile: "l node-list-file", globalSetting: "e env",
	standalone: "h help version", valued: "d cpus-per-pe j cc cpu-binding S r m t F a wdir", flag: "b q ss T",
})}

var jsrun = &launcher{spreads: true, options: lazily(map[meaning]string{
	ranks: "n nrs", setsPerNode: "r rs_per_host", ranksPerSet: "a tasks_per_rs", mapping: "p np U use_resource erf_input", forwarding: "E env",
	standalone: "help V version f appfile",
	valued:     "c cpu_per_rs g gpu_per_rs b bind d launch_distribution l latency_priority M smpiargs m memory_per_rs h chdir o stdio_stdout k stdio_stderr e stdio_mode",
})}

var launchers = map[string]*launcher{
	"mpirun": mpirun, "mpiexec": mpirun, "mpiexec.hydra": mpirun, "mpirun.openmpi": mpirun, "mpiexec.openmpi": mpirun, "mpirun.mpich": mpirun,
	"mpiexec.mpich": mpirun, "mpiexec_mpt": mpirun, "orterun": mpirun, "srun": srun, "aprun": aprun, "jsrun": jsrun,
}

// Launches reports whether a program starts ranks.
func Launches(program string) bool { return launchers[program] != nil }
