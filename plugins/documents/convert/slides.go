package convert

import (
	"cmp"
	"strings"
	"time"

	"github.com/mcprun/mcprun/plugins/formats/office"
)

func openSlides(file *office.Package) (*Document, error) {
	root, err := file.Tree(file.Main)
	links, linksErr := file.Links(file.Main)
	var parts []string
	seen := map[string]bool{}
	for _, n := range root.Child("sldIdLst").Children("sldId") {
		if part := links[n.Link("id")].Target; !seen[part] {
			parts, seen[part] = append(parts, part), true
		}
	}
	return &Document{
		Kind: "PowerPoint presentation", Unit: "slide", Count: len(parts), Warning: noWarning,
		Page: func(index, _ int, _ time.Time) (Page, error) { return readSlide(file, parts[index]) },
	}, cmp.Or(err, linksErr)
}

// A slide reads one of a .pptx file's.
type slide struct {
	flow
	file  *office.Package
	links office.Links
	// places holds the positions that the slide's layout gives its placeholders, by their index.
	places map[string]*office.Node
}

func readSlide(file *office.Package, part string) (Page, error) {
	root, err := file.Tree(part)
	links, linksErr := file.Links(part)
	s := &slide{flow: flow{err: cmp.Or(err, linksErr)}, file: file, links: links, places: map[string]*office.Node{}}
	for _, n := range s.linked("slideLayout").All("sp") {
		s.places[n.Find("ph").Attr("idx")] = n.Find("off")
	}
	blocks := s.group(root.Child("cSld", "spTree"))
	for _, n := range s.linked("comments").Children("cm") {
		blocks = append(blocks, comment("", cmp.Or(n.Child("text").Text(), s.drawnLines(n, nil))))
	}
	var notes []string
	for _, n := range s.linked("notesSlide").All("sp") {
		if kind := n.Find("ph").Attr("type"); kind == "body" || kind == "" {
			notes = append(notes, s.drawnLines(n, nil))
		}
	}
	page := s.slidePage(blocks, joinBlocks(notes), root.Attr("show") == "0" || root.Attr("show") == "false")
	return page, s.err
}

func (s *slide) linked(kind string) *office.Node {
	root, err := s.file.Optional(s.links.OfType(kind))
	s.err = cmp.Or(s.err, err)
	return root
}

func (s *slide) group(parent *office.Node) []block {
	const unitsPerPoint = 12700
	var shapes []shape
	var next shape // one whose position is not stated stays after the one before
	for _, n := range parent.Children("*") {
		next.blocks, next.title = nil, false
		switch n.Name {
		case "sp", "cxnSp":
			next.title = strings.HasSuffix(strings.ToLower(n.Find("ph").Attr("type")), "title") && n.Find("ph").Attr("type") != "subTitle"
			next.blocks = s.textBox(n, next.title)
		case "grpSp":
			next.blocks = s.group(n)
		case "AlternateContent":
			next.blocks = s.group(alternative(n))
		case "graphicFrame":
			next.blocks = s.graphic(s.file, s.links, n.Find("graphicData"))
		case "pic":
			s.pictures, next.blocks = true, picture(n.Find("cNvPr").Attr("descr"))
		default:
			continue
		}
		corner := n.Find("off")
		if placeholder := n.Find("ph"); corner == nil && placeholder != nil {
			corner = s.places[placeholder.Attr("idx")]
		}
		if corner != nil {
			next.x, next.y = float64(corner.Int("x", 0))/unitsPerPoint, float64(corner.Int("y", 0))/unitsPerPoint
		}
		shapes = append(shapes, next)
	}
	return inOrder(shapes)
}

func (s *slide) textBox(n *office.Node, title bool) (blocks []block) {
	if title {
		return []block{paragraph(s.drawnLines(n, s.links), 1, "", 0)}
	}
	placeholder := n.Find("ph")
	bulleted := placeholder != nil && strings.Contains(" body obj ", " "+cmp.Or(placeholder.Attr("type"), "obj")+" ")
	var count counter
	for _, p := range n.Child("txBody").Children("p") {
		text, properties, label := s.drawnText(p, s.links), p.Child("pPr"), ""
		depth := levelOf(properties.Int("lvl", 0))
		switch numbered := properties.Child("buAutoNum"); {
		case text == "", properties.Child("buNone") != nil:
		case numbered != nil:
			count.next(depth)
			style := map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}[(numbered.Attr("type") + "       ")[:7]]
			label = numeral(numbered.Int("startAt", 1)+count[depth]-1, cmp.Or(style, "1")) + "."
		case bulleted, properties.Child("buChar") != nil, properties.Child("buBlip") != nil:
			label = "-"
		}
		blocks = append(blocks, paragraph(text, 0, label, depth))
	}
	return blocks
}
