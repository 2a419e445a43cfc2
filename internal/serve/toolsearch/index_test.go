package toolsearch

import (
	"slices"
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

// foundInTopFive counts the requests of a file that find their tool.
func foundInTopFive(t *testing.T, file string) (found int, missed []string) {
	var entries []Entry
	for _, tool := range testkit.SampleTools(t) {
		entries = append(entries, Entry{tool.Plugin + "_" + tool.Name, tool.Description, tool.About})
	}
	index := NewIndex(entries)
	for _, request := range testkit.SampleRequests(t, file) {
		if slices.ContainsFunc(index.Search(request.Query, 5), func(i int) bool { return entries[i].Name == request.Tool }) {
			found++
		} else {
			missed = append(missed, request.Query)
		}
	}
	t.Logf("%s: found %d of %d among %d tools", file, found, found+len(missed), len(entries))
	return found, missed
}

func TestNineRequestsInTenFindTheirToolInTheTopFive(t *testing.T) {
	if found, missed := foundInTopFive(t, "requests.txt"); found < 36 {
		t.Errorf("missed %q", missed)
	}
}

func TestMostRequestsThatWereNotTunedForFindTheirTool(t *testing.T) {
	if found, _ := foundInTopFive(t, "unseen.txt"); found < 20 {
		t.Fail()
	}
}

func TestSearchReadsNamesAndScriptsAsPeopleWriteThem(t *testing.T) {
	index := NewIndex([]Entry{
		{Name: "crm_listOpenDeals"},
		{Name: "github_merge"},
		{Name: "tianqi", Description: "查询城市天气"},
	})
	for query, want := range map[string][]int{"deal": {0}, "GitHub": {1}, "今天天气": {2}, "zebra": {}, "": {}} {
		if got := index.Search(query, 5); !slices.Equal(got, want) {
			t.Errorf("Search(%q) = %v, want %v", query, got, want)
		}
	}
}

func TestTheWordAskedForBeatsARarerSynonym(t *testing.T) {
	index := NewIndex([]Entry{{Name: "web_fetch"}, {Name: "fs_read"}, {Name: "db_read"}, {Name: "mail_read"}})
	if got := index.Search("read", 5); !slices.Equal(got, []int{1, 2, 3, 0}) {
		t.Errorf("got %v", got)
	}
}
