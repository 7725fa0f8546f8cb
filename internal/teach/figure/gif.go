package figure

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"image/gif"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/opexplorer/opexplorer/internal/base/progress"
	"github.com/opexplorer/opexplorer/internal/teach/diagram"
	"github.com/opexplorer/opexplorer/internal/teach/explain"
)

// gif writes of each frame the rectangle that changed, and within that only the pixels that did.
func (f *figure) gif(ctx context.Context, w io.Writer) error {
	palette := f.palette()
	nearest := map[color.RGBA]uint8{}
	movie := gif.GIF{Config: image.Config{ColorModel: palette, Width: f.Width, Height: f.scale(slideHeight)}}
	before := image.NewRGBA(image.Rect(0, 0, movie.Config.Width, movie.Config.Height))
	for i, s := range f.frames {
		if err := ctx.Err(); err != nil {
			return err
		}
		progress.Report(ctx, "drawing frames", i, len(f.frames))
		now := f.raster(f.draw(s))
		frame := image.NewPaletted(changed(before, now), palette)
		for p := range diagram.Points(frame.Rect) {
			c := now.RGBAAt(p.X, p.Y)
			if c == before.RGBAAt(p.X, p.Y) {
				continue
			}
			if nearest[c] == 0 {
				nearest[c] = uint8(1 + palette[1:].Index(c))
			}
			frame.SetColorIndex(p.X, p.Y, nearest[c])
		}
		movie.Image = append(movie.Image, frame)
		movie.Delay = append(movie.Delay, int(f.Delay/(10*time.Millisecond)))
		movie.Disposal = append(movie.Disposal, gif.DisposalNone)
		before = now
	}
	movie.Delay[len(movie.Delay)-1] *= 3 // rest on the finished output
	progress.Report(ctx, "compressing frames", 0, 0)
	return gif.EncodeAll(w, &movie)
}

// palette holds transparency, and then colours of three frames. Each next one is that which those before
// render worst, by its pixels times its squared distance. So flat colours are exact, and rare ones near.
func (f *figure) palette() color.Palette {
	counts := map[uint32]int{}
	for _, i := range []int{0, len(f.frames) / 2, len(f.frames) - 1} {
		pixels := f.raster(f.draw(f.frames[i])).Pix
		for p := range slices.Chunk(pixels, 4) {
			counts[uint32(p[0])<<16|uint32(p[1])<<8|uint32(p[2])]++
		}
	}
	type candidate struct {
		color.RGBA
		pixels, distance int64
	}
	var candidates []candidate
	for _, c := range slices.Sorted(maps.Keys(counts)) {
		candidates = append(candidates, candidate{rgb(c), int64(counts[c]), 3 << 16})
	}
	square := func(a, b uint8) int64 { return (int64(a) - int64(b)) * (int64(a) - int64(b)) }
	palette := color.Palette{color.RGBA{}}
	for range min(len(candidates), 255) {
		next := slices.MaxFunc(candidates, func(a, b candidate) int {
			return cmp.Compare(a.pixels*a.distance, b.pixels*b.distance)
		})
		palette = append(palette, next.RGBA)
		for i, c := range candidates {
			candidates[i].distance = min(c.distance, square(c.R, next.R)+square(c.G, next.G)+square(c.B, next.B))
		}
	}
	return palette
}

// changed returns the bounds of the pixels that differ. A GIF's frame needs one at least.
func changed(before, now *image.RGBA) (r image.Rectangle) {
	for p := range diagram.Points(now.Rect) {
		if before.RGBAAt(p.X, p.Y) != now.RGBAAt(p.X, p.Y) {
			r = r.Union(explain.Unit(p))
		}
	}
	return cmp.Or(r, explain.Unit(image.Point{}))
}
