// Package transforms holds walkbeam's Beam transforms, a package for each subject. For node vectors
// they chain as edges.Read, adjacency.Build, walks.Generate, vocabulary.Count, vectors.SkipGram,
// vectors.Train, vectors.Refine and vectors.Write.
//
// Their elements are never edges or walks, but small records that each describe a shard in storage.
package transforms
