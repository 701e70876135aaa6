package preprocess

// Input past one of these limits gets a Gap that names it.
const (
	maxFileBytes      = 32 << 20
	maxDirectives     = 250_000 // in one file
	maxFeatures       = 500_000 // comments, and names that may be macros, in one file
	maxConditionDepth = 256     // nested #if groups
	maxConditionChain = 1024    // conditions that lead to one branch, counting each #elif before it
	maxExpressionSize = 4096    // tokens in one #if
	maxExpansionDepth = 256     // macros within macros
	maxUseTokens      = 1 << 18
	maxFileTokens     = 1 << 23
	maxIncludeDepth   = 200
	maxSelfInclusion  = 8
	maxIncludedBytes  = 64 << 20 // for one source file, through all levels
	maxAlternates     = 12       // for one file
)

// These bound work and memory.
const (
	includeOverhead   = 4096 // bytes charged for an include besides its size
	maxCachedReadings = 64   // for one file
	maxVersions       = 64   // of one header, that a further one is compared with
	maxGaps           = 100  // for one reading; the last one grows to cover the rest
	maxDefiners       = 8    // guarded definitions of one macro that the solver follows
	maxSolverSteps    = 4096 // for one branch
	maxDerivation     = 4    // macros defined under macros that are defined under macros
)
