// Package call takes a request to the tool, prompt or resource that it names,
// for serve and call alike: through the guards, to the plugin, and back.
//
// Prompts, resources and completions pass the guards as if they were read-only
// tools, so that no guard has a way round it.
//
// It knows nothing of transports or protocol revisions.
package call
