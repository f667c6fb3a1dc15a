# Gates each merge request against its base, and lists the verdicts under the request's tests.
# Replace OWNER and COMMIT, and set your runner's tag and your benchmark binary.
gate:
  tags: [h100]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  timeout: 30 minutes
  variables:
    GIT_DEPTH: "0" # The base may be any number of commits back.
  before_script:
    - python3 -m venv .warpgauge-env
    - .warpgauge-env/bin/pip install "git+https://github.com/OWNER/warpgauge.git@COMMIT"
    - export PATH="$PWD/.warpgauge-env/bin:$PATH"
  script:
    # A merged results pipeline holds the target branch's tip too, and then names it.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - warpgauge ci-measure --binary build/bench --base "$base" --junit warpgauge-ci/junit.xml
  artifacts:
    when: always
    paths: [warpgauge-ci]
    reports:
      junit: warpgauge-ci/junit.xml
