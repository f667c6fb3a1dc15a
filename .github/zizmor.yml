rules:
  unpinned-uses:
    config:
      policies:
        # The examples' placeholder, OWNER/warpgauge@COMMIT.
        OWNER/*: ref-pin
        "*": hash-pin
  # It asks for `uses: $/...`, which actionlint rejects.
  self-repository:
    disable: true
