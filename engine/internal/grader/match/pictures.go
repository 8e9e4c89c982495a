package match

import (
	"slices"

	"github.com/agentpack/rules_agentpack/engine/internal/grader/document"
)

// Two pictures are the same if none of these limits is passed. They are in 255ths, and lie above what saving a JPEG at
// quality 75 or scaling with another filter does. The first lies below what one changed digit of 10 pixels does.
var (
	// A spot is 6 by 6 pixels, weighted towards its middle. JPEG blurs the two chromas.
	spotTolerances = [channels]int{16, 28, 28, opacityTolerance}
	// A block is 16 by 16 pixels, in which even a pale tint shows.
	blockTolerances = [channels]int{10, 12, 12, opacityTolerance}
)

const (
	channels   = 4
	blockCells = 16 / document.CellSize
	// opacityTolerance is wide because a change of opacity alone also shows in the colours on white. What it adds is
	// telling white from transparent. GIMP's Color to Alpha makes colours partly transparent and leaves them the same on white.
	opacityTolerance = 100
	// meanTolerance is for the mean of all spots, which shows a change of brightness or contrast.
	meanTolerance = 2.5
	// sharpnessTolerance is for the ratio of the energies of the edges, which shows a slight blur.
	sharpnessTolerance = 1.35
	// soundTolerance is in 32768ths, and lies above the dither that an editor adds when it saves.
	soundTolerance = 32
)

// sameSignal compares two pictures or two sounds whose digests differ.
func sameSignal(expected, actual *document.Node) bool {
	a, b := loaded(expected.Signal), loaded(actual.Signal)
	if a == nil || b == nil || a.Width != b.Width || len(a.Cells) != len(b.Cells) {
		return false
	} else if expected.Type == document.Sound {
		return slices.EqualFunc(a.Samples, b.Samples, func(x, y int16) bool { return abs(int(x)-int(y)) <= soundTolerance })
	}
	return sameBlocks(a, b) && sameSpots(a, b) && sameSharpness(a, b)
}

func loaded(signal *document.Signal) *document.Signal {
	if signal != nil && signal.Load != nil {
		return signal.Load()
	}
	return signal
}

func abs(n int) int { return max(n, -n) }

func heightOf(picture *document.Signal) int { return len(picture.Cells) / channels / picture.Width }

// sameBlocks moves the last block of a row or column back, so that it is whole too.
func sameBlocks(a, b *document.Signal) bool {
	width, height := a.Width, heightOf(a)
	across, down := min(blockCells, width), min(blockCells, height)
	for top := 0; top < height; top += down {
		for left := 0; left < width; left += across {
			var sums [channels]int
			for y := range down {
				start := channels * ((min(top, height-down)+y)*width + min(left, width-across))
				for i := start; i < start+channels*across; i++ {
					sums[i%channels] += int(a.Cells[i]) - int(b.Cells[i])
				}
			}
			for channel, sum := range sums {
				if abs(sum) > blockTolerances[channel]*across*down {
					return false
				}
			}
		}
	}
	return true
}

// sameSpots weighs each cell and its neighbours by 1, 2 and 1 in both directions.
func sameSpots(a, b *document.Signal) bool {
	const weights = 16
	height, stride := heightOf(a), channels*a.Width
	// The row has a copy of its first and its last cell at its ends.
	row := make([]int, stride+2*channels)
	var totals [channels]int
	for y := range height {
		above, here, below := max(y-1, 0)*stride, y*stride, min(y+1, height-1)*stride
		for i := range stride {
			row[channels+i] = int(a.Cells[above+i]) + 2*int(a.Cells[here+i]) + int(a.Cells[below+i]) -
				int(b.Cells[above+i]) - 2*int(b.Cells[here+i]) - int(b.Cells[below+i])
		}
		copy(row, row[channels:2*channels])
		copy(row[channels+stride:], row[stride:])
		for i := range stride {
			distance := abs(row[i] + 2*row[channels+i] + row[2*channels+i])
			if distance > weights*spotTolerances[i%channels] {
				return false
			}
			totals[i%channels] += distance
		}
	}
	return float64(slices.Max(totals[:channels-1])) <= meanTolerance*float64(weights*a.Width*height)
}

func sameSharpness(a, b *document.Signal) bool {
	first, second := edgeEnergy(a), edgeEnergy(b)
	return float64(max(first, second)) <= sharpnessTolerance*float64(min(first, second))
}

// edgeEnergy sums the squared steps of luma between cells. It starts above 0, so that the faint noise of a flat picture is no edge.
func edgeEnergy(picture *document.Signal) int {
	cells, stride := picture.Cells, channels*picture.Width
	energy := 2 * len(cells)
	for i := stride; i < len(cells); i += channels {
		across, down := int(cells[i])-int(cells[i-channels]), int(cells[i])-int(cells[i-stride])
		energy += across*across + down*down
	}
	return energy
}
