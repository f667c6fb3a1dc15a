# Pinned, because another version finds other things. clang-tidy must be new enough for the toolkit's
# headers.
channels: [conda-forge]
dependencies:
  - actionlint=1.7.12
  - clang-22=22.1.0 # For its headers, which clang-tidy needs.
  - clang-format=22.1.0
  - clang-tools=22.1.0
  - shellcheck=0.11.0
  - python=3.12
  - pip
  - pip:
      - mypy==2.5.0
      - ruff==0.17.8
      - zizmor==1.33.1
