name: GPU comment

# A fork's run has a read-only token. This one runs from the default branch, and reads the other's
# artifacts only as text.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [GPU]
    types: [completed]

permissions: {}

concurrency:
  group: comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    # A run in which a job reached its time limit concludes as cancelled.
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure", "cancelled", "timed_out"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: read # To download the other run's artifacts.
      contents: read # To check out the default branch, which holds the action.
      pull-requests: write # To comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./actions/comment
