package diagram

// Ruler shows where each column of a grid samples a row of other cells. It is drawn over the grid,
// and stretched to the same width:
//
//	│   10    │   20    │   the ruler's cells, with their centres at 0 and 1
//	──●─┴──●────●──┴──●──   the positions
//	  │    │    │     │
//	 10  12.5  17.5  20     the grid
type Ruler struct {
	Count    int              // of its cells
	Cell     func(i int) Cell // one without a text shows its index
	Width    float64          // of one of its cells, in columns of the grid
	Position func(column int) float64
	Column   int     // the selected one
	Margin   float64 // the columns that positions need on either side of the grid
}

// Across returns how far a position lies from the left edge of the grid's column 0, in columns.
func (r *Ruler) Across(position float64) float64 { return (position + 0.5) * r.Width }

// Cells returns the first cell, and the one after the last, that lie over some columns or their margins.
func (r *Ruler) Cells(firstColumn, endColumn int) (first, end int) {
	first = int(max(float64(firstColumn)-r.Margin, 0) / r.Width)
	return first, min(int((float64(endColumn)+r.Margin)/r.Width)+1, r.Count)
}
