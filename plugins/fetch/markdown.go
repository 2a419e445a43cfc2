package main

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"
)

// maxPage and maxTags bound the tree that has to fit in the instance's memory.
const (
	maxPage = 8 << 20
	maxTags = 300_000
)

// markdown converts a page. Unless full is set it leaves out what surrounds
// the content and what is hidden, and note says how much that was.
func markdown(page string, address *url.URL, full bool) (text, note string, err error) {
	if len(page) > maxPage || strings.Count(page, "<") > maxTags {
		return "", "", fmt.Errorf("the page is too large to convert (over %d MiB or %d tags): fetch it with raw set to true", maxPage>>20, maxTags)
	}
	document, err := html.ParseWithOptions(strings.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return "", "", fmt.Errorf("the page cannot be parsed (%w): fetch it with raw set to true", err)
	}
	title, address := readHead(document, address)
	styles := readStyles(document)
	placeStreamed(document)
	removeUnrendered(document)
	if !full {
		note = omit(document)
	}
	separate(document, styles)
	simplify(document, address, false)
	converted, err := newConverter().ConvertNode(document)
	if err != nil {
		return "", "", fmt.Errorf("the page cannot be converted (%w): fetch it with raw set to true", err)
	}
	if text = strings.TrimSpace(string(converted)); text == "" {
		text = "(The page has no text. It may need JavaScript; raw set to true gives its source.)"
	}
	if heading := "# " + strings.Join(strings.Fields(title), " "); heading != "# " && !strings.HasPrefix(strings.TrimLeft(text, "#"), heading[1:]+"\n") {
		text = heading + "\n\n" + text
	}
	return text, note, nil
}

func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		strikethrough.NewStrikethroughPlugin(),
	))
	for name := range blockTags {
		c.Register.TagType(name, converter.TagTypeBlock, converter.PriorityStandard)
	}
	c.Register.Renderer(func(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
		switch tag(node) {
		case "table":
			return renderTable(ctx, w, node)
		case "sup", "sub": // or 10³ would read as 103
			_, _ = w.WriteString("<" + node.Data + ">")
			ctx.RenderChildNodes(ctx, w, node)
			_, _ = w.WriteString("</" + node.Data + ">")
			return converter.RenderSuccess
		}
		return converter.RenderTryNext
	}, converter.PriorityEarly)
	return c
}

// readHead returns a page's title and the address that its links start from.
func readHead(document *html.Node, address *url.URL) (title string, _ *url.URL) {
	for node := range document.Descendants() {
		switch tag(node) {
		case "body":
			return title, address
		case "title":
			title = textOf(node)
		case "base":
			if declared, err := address.Parse(attribute(node.Attr, "href")); err == nil {
				address = declared
			}
		}
	}
	return title, address
}
