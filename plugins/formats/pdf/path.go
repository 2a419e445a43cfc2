package pdf

// thinRule is the thickest that a filled box can be, in points, to count as a line.
const thinRule = 3

// A path holds the straight parts of what is about to be painted, which may be a table's rules.
type path struct {
	points []point
	rules  int // how many the page has had
}

type point struct {
	x, y float64
	// starts and curved say how it is reached from the point before.
	starts, curved bool
}

func (in *interpreter) addPoint(x, y float64, starts, curved bool) {
	const maxPoints = 20000
	if len(in.path.points) < maxPoints {
		x, y = in.transform.apply(x, y)
		in.path.points = append(in.path.points, point{x, y, starts || len(in.path.points) == 0, curved})
	}
}

func (in *interpreter) operateOnPath(operator []byte) {
	switch x, y := in.number(2), in.number(1); string(operator) {
	case "m":
		in.addPoint(x, y, true, false)
	case "l":
		in.addPoint(x, y, false, false)
	case "c", "v", "y":
		in.curves++
		in.addPoint(x, y, false, true)
	case "re":
		left, top := in.number(4), in.number(3)
		for i, corner := range [5][2]float64{{0, 0}, {x, 0}, {x, y}, {0, y}, {0, 0}} {
			in.addPoint(left+corner[0], top+corner[1], i == 0, false)
		}
	case "h":
		in.path.close()
	case "s", "b", "b*":
		in.path.close()
		fallthrough
	case "S", "B", "B*":
		in.stroke()
	case "f", "F", "f*":
		in.fill()
	case "n":
		in.path.points = in.path.points[:0]
	}
}

func (p *path) close() {
	const maxCorners = 16 // of a cell, with round ones
	for i := len(p.points) - 1; i >= max(len(p.points)-maxCorners, 0); i-- {
		if start := p.points[i]; start.starts {
			p.points = append(p.points, point{x: start.x, y: start.y})
			return
		}
	}
}

func (c *canvas) addRule(x0, y0, x1, y1 float64) {
	if b := between(x0, y0, x1, y1); b.x1-b.x0+b.y1-b.y0 < 1e6 {
		c.path.rules++
		c.layout.AddRule(x0, y0, x1, y1)
	}
}

func (c *canvas) stroke() {
	for i, p := range c.path.points {
		if !p.starts && !p.curved {
			c.addRule(c.path.points[i-1].x, c.path.points[i-1].y, p.x, p.y)
		}
	}
	c.path.points = c.path.points[:0]
}

// fill takes each thin shape for a rule.
func (c *canvas) fill() {
	var b box
	for i, p := range c.path.points {
		if p.starts {
			b = box{p.x, p.y, p.x, p.y}
		}
		b = box{min(b.x0, p.x), min(b.y0, p.y), max(b.x1, p.x), max(b.y1, p.y)}
		if i+1 < len(c.path.points) && !c.path.points[i+1].starts {
			continue
		}
		switch width, height := b.x1-b.x0, b.y1-b.y0; {
		case height <= thinRule && width > height:
			c.addRule(b.x0, b.y0+height/2, b.x1, b.y0+height/2)
		case width <= thinRule && height > width:
			c.addRule(b.x0+width/2, b.y0, b.x0+width/2, b.y1)
		}
	}
	c.path.points = c.path.points[:0]
}
