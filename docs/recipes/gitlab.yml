# .gitlab-ci.yml
default:
  image: golang:1.26
  before_script:
    - go install github.com/assay/assay/cmd/assay@latest

shard:
  parallel: 4
  # The merge gives the verdict. A shard that dies is missing there.
  allow_failure: true
  script:
    - assay run --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --bundle "bundles/shard-$CI_NODE_INDEX.zip"
  artifacts:
    when: always
    paths: [bundles/]

verdict:
  needs: [shard]
  script:
    - assay merge bundles/shard-*.zip --junit junit.xml --html report.html
  artifacts:
    when: always
    paths: [report.html, bundles/]
    reports:
      junit: junit.xml
