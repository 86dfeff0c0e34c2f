# Add to .gitlab-ci.yml, and save linecost-gate as ci/linecost-gate.
# Set the CI/CD variable LINECOST_REPOSITORY to the Git address of your copy of linecost.
linecost:
  image: gcc:16
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A merge request shows findings only once its target branch has a report too.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    # $$ leaves a $ for the script.
    GATE_BUILD: make CC="$$CC" CXX="$$CXX" CFLAGS="-O2 -g" CXXFLAGS="-O2 -g"
    GATE_RUN: ./prog tests/input.txt
    GATE_PROGRAM: prog
  before_script:
    - git clone --depth 1 "$LINECOST_REPOSITORY" /tmp/linecost
    - make -C /tmp/linecost deps install
  script:
    - ci/linecost-gate "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD^}"
  artifacts:
    when: always
    paths: [linecost-gate/]
    reports:
      codequality: linecost-gate/code-quality.json
