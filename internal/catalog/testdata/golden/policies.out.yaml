objects:
  CompletionPolicy other/foreign:
    - 'ResolvedRefs=False TargetNotFound - spec.ref.prompt: this namespace has no MCPPrompt with the name "review"'
    - Ready=False TargetNotFound
  CompletionPolicy shop/good:
    - Ready=True Ready
    - in shop/main Served review
  CompletionPolicy shop/inline:
    - |-
      ResolvedRefs=False ArgumentNotFound - ArgumentNotFound: spec.argument: "review" has no argument "d"; it has a, b, c
      TargetHasNoBackend: spec.rules[0].fromBackend: "review" is inline, so there is no backend to ask; list the values instead
    - 'Ready=False ArgumentNotFound - spec.argument: "review" has no argument "d"; it has a, b, c'
    - in shop/main Unresolved
  CompletionPolicy shop/maps:
    - |-
      ResolvedRefs=False ConfigMapNotFound - ConfigMapNotFound: spec.rules[0].valuesFrom: ConfigMap "absent" does not exist in this namespace, or lacks the label toolcat.dev/completion: "true"
      ConfigMapNotLabelled: spec.rules[1].valuesFrom: ConfigMap "unlabelled" lacks the label toolcat.dev/completion: "true"
      KeyNotFound: spec.rules[2].valuesFrom: ConfigMap "regions" has no key "absent"
      InvalidValues: spec.rules[3].valuesFrom: ConfigMap "regions" cannot be used: in "tricky", line 2 is over 1024 characters or holds hidden text
    - 'Ready=False ConfigMapNotFound - spec.rules[0].valuesFrom: ConfigMap "absent" does not exist in this namespace, or lacks the label toolcat.dev/completion: "true"'
    - in shop/main Unresolved
  CompletionPolicy shop/misruled:
    - 'Accepted=False InvalidRule - spec.rules[0].filter: gives string, not true or false; compare it with something'
    - Ready=False InvalidRule
    - Stalled=True InvalidRule
    - in shop/main Rejected
  CompletionPolicy shop/muted:
    - 'Ready=False InvalidRule - spec.argument: nothing is suggested while CompletionPolicy shop/misruled, for the same argument, is broken'
    - in shop/main Served review
  MCPCatalog shop/main:
    - Ready=True Ready
    - 0 tools, 1 prompts, 0 resources, 3 rejected
    - without CompletionPolicy shop/inline ArgumentNotFound
    - without CompletionPolicy shop/maps ConfigMapNotFound
    - without CompletionPolicy shop/misruled InvalidRule
  MCPPrompt shop/review:
    - 'Accepted=True Accepted - warning: InvalidField: spec.messages[0].text: {{typo}} is none of a, b, c, so it stays as it is written'
    - Ready=True Ready
    - in shop/main Served review
seen:
  shop/main:
    analyst:
      - review
    operator:
      - review
