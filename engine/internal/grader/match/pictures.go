package match

import "strings"

// Resampling moves the mean colour of a block, and of all blocks, by less than these.
const blockTolerance, pictureTolerance = 32, 3

func samePicture(expected, actual string) bool {
	digest, blocks, _ := strings.Cut(expected, " ")
	otherDigest, otherBlocks, _ := strings.Cut(actual, " ")
	if digest == otherDigest || len(blocks) != len(otherBlocks) {
		return digest == otherDigest
	}
	largest, total := distances(blocks, otherBlocks)
	return largest <= blockTolerance && total <= pictureTolerance*len(blocks)/2
}
