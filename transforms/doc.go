// Package transforms holds walkbeam's Beam transforms, a package for each subject. For node vectors
// they chain as edges.Read, adjacency.Build, walks.Generate, vocabulary.Count, vectors.SkipGram,
// vectors.Train, vectors.Refine and vectors.Write. Package stage says what they have in common.
package transforms
