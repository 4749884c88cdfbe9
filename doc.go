// Package walkbeam turns graphs in a data lake into embedding tables. It has no code of its own:
// package pipelines has whole jobs, the packages below transforms have the Beam stages, those below
// io the formats, and those below model the algorithms.
package walkbeam
