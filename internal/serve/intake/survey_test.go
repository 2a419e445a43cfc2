package intake

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestTheIDIsFoundWhateverSurroundsItAndHoweverItArrives(t *testing.T) {
	noise := rapid.StringMatching(`["\\{}\[\],:a ]{0,8}("id":1,)?`)
	rapid.Check(t, func(t *rapid.T) {
		id, _ := json.Marshal(rapid.OneOf(noise.AsAny(), rapid.Int32().AsAny()).Draw(t, "id"))
		params, _ := json.Marshal(map[string]any{"id": 1, noise.Draw(t, "key"): []string{noise.Draw(t, "value")}})
		members := rapid.Permutation([]string{` "id" : ` + string(id) + " ", `"params":` + string(params), `"method":"m"`}).Draw(t, "order")
		message := "{" + strings.Join(members, ",") + "}"
		var s Survey
		at := rapid.IntRange(0, len(message)).Draw(t, "split")
		fmt.Fprint(&s, message[:at])
		fmt.Fprint(&s, message[at:])
		if s.End(); len(s.Calls) != 1 || string(s.Calls[0]) != string(id) || s.Check([]byte(message)) != nil {
			t.Fatalf("found %s in %s", s.Calls, message)
		}
	})
}

func FuzzARefusalIsJSON(f *testing.F) {
	f.Add(`[{"id":"\"","method":[}},{"id":1,"result":`)
	f.Add(`}]{"id":,"id":1e400}`)
	f.Fuzz(func(t *testing.T, message string) {
		s := SurveyOf([]byte(message))
		if refusal := s.Check([]byte(message)); refusal == nil && !json.Valid([]byte(message)) || refusal != nil && !json.Valid(s.Reply(refusal)) {
			t.Fatalf("refused with %v", refusal)
		}
	})
}

func TestALargeRequestWaitsOnlyWhileOthersMove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quota, half := NewQuota(), &Survey{Size: MaxWeight / 2}
		enter := func(s *Survey, wantRefused bool, wantWait time.Duration) func() {
			t.Helper()
			start := time.Now()
			leave, refusal := quota.Enter(t.Context(), s)
			if (refusal != nil) != wantRefused || time.Since(start) != wantWait {
				t.Fatalf("got %v after %v", refusal, time.Since(start))
			}
			return leave
		}
		time.Sleep(time.Hour)
		time.AfterFunc(patience-time.Second, enter(half, false, 0))
		time.AfterFunc(2*patience-2*time.Second, enter(half, false, 0))
		enter(&Survey{Size: MaxWeight}, false, 2*patience-2*time.Second)
		enter(half, true, patience)
		enter(half, true, 0)
		enter(&Survey{Size: Small}, false, 0)
		enter(&Survey{Size: MaxSize, Answers: make([]json.RawMessage, 1)}, false, 0)
	})
}
