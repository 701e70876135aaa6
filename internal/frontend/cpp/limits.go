package cpp

const (
	// maxNesting bounds how deep statements, expressions, types and scopes nest, all counted together.
	maxNesting       = 1000
	maxRoutineBytes  = 2 << 20
	maxRoutineTokens = 500_000
	// maxTokens bounds those of a file outside its functions' bodies. A body within its own limit has no more.
	maxTokens = maxRoutineBytes
	// maxDeclarations bounds those of a file outside its functions' bodies, definitions and members included.
	maxDeclarations = 100_000
	maxDefinitions  = 25_000
	// maxPhraseWords bounds one expression or declarator, apart from the lambdas, tables and phrases in it.
	maxPhraseWords = 50_000
	// A braced list of more tokens than maxListTokens is a table, of which only the names are read.
	maxListTokens = 1024
	// maxCachedNodes bounds the memory that remembered syntax trees take.
	maxCachedNodes = 1 << 20
	// maxCachedSurveys does the same for what the scan remembers of bodies.
	maxCachedSurveys = 1 << 17
)

// Each reason completes "this code was not read: ...".
const (
	reasonSyntax        = "its syntax is not understood"
	reasonNesting       = "it nests deeper than the limit of 1000 levels"
	reasonLength        = "it holds an expression longer than the limit of 50000 tokens"
	reasonRoutine       = "the function is longer than the limit of 2 MiB"
	reasonRoutineTokens = "the function has more than the limit of 500000 tokens"
	reasonTokens        = "the file has more than the limit of 2097152 tokens outside its functions, or in one"
	reasonDeclarations  = "the file has more than the limit of 25000 functions, or of 100000 declarations outside them"
	reasonBrace         = "a brace has no partner"
	reasonInclude       = "the included file was not found"
	reasonOuterLambda   = "a lambda outside a function is read only in the form `auto name = [](...) {...};`"
	reasonCaseLabel     = "a case label leads into a nested statement"
)
