package lint

import "strings"

// verbs are those that tool names use. Words that start far more noun phrases
// than commands in such names, like "file", "issue" and "user", are left out.
const verbs = ` abort accept acknowledge activate add adjust aggregate allocate allow analyse analyze annotate answer
 append apply approve archive ask assert assess assign attach audit authenticate authorize backup ban benchmark bind
 block book bookmark broadcast browse build bump buy calculate call cancel capture cast change charge chat check
 checkout choose claim classify clean clear click clone close collect combine comment commit compare compile complete
 compose compress compute concat configure confirm connect continue convert copy count crawl create crop cut debug
 decline decode decrypt define delete deliver demote deny deploy derive describe destroy detach detect diagnose diff
 disable discard discover dismiss dispatch display do download draft drag draw drop dump duplicate echo edit elicit
 embed emit empty enable encode encrypt end enqueue enrich ensure enter enumerate erase escalate escape estimate eval
 evaluate exec execute expand expire explain explore export extend extract fail fetch fill filter find finish fit fix
 flag flatten flush focus fold follow forecast forget fork format forward generate geocode get give go grant greet grep
 group guess handle hash hide highlight hover identify ignore import increment index infer ingest init initialize
 insert inspect install invite invoke join keep kill label launch leave like link lint list listen load locate lock
 log login logout look lookup make manage mark mask match measure merge migrate minify mirror modify monitor mount
 move mute navigate normalize notify observe open optimize pack parse paste patch pause pay peek perform pick pin ping
 place plan play plot poll pop post predict prepare prepend press preview print probe promote propose provision prune
 publish pull purchase purge push put query queue rank rate react read rebase reboot recall receive recommend record
 recover redact reduce refresh refund register reject release remember remind remove render renew repair repeat
 replace reply report request reserve reset resize resolve respond restore resume retrieve retry return reverse revert
 review revoke roll rollback rotate run sample sanitize save say scale scan schedule score scrape scroll search seed
 select sell send serialize set share shorten show shuffle shut shutdown sign simulate skip sleep snooze solve sort
 spawn speak split stage star start stash stop store stream strip submit subscribe subtract suggest sum summarise
 summarize suspend swap switch sync synthesize tag tail take tell terminate test think toggle tokenize touch trace
 track train transcribe transfer transform translate trash traverse trigger trim truncate try turn type update upgrade
 upload upsert use validate verify view visit vote wait wake walk watch wipe withdraw wrap write zip multiply divide `

func isVerb(word string) bool {
	for _, prefix := range []string{"", "re", "un", "de", "dis", "pre", "over"} {
		if stem, ok := strings.CutPrefix(word, prefix); ok && among(stem, verbs) {
			return true
		}
	}
	return false
}

// among reports whether word is one of the words of list.
func among(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
