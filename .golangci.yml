version: "2"
linters:
  default: standard
  enable: [errorlint, lll, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling, labelled, modelled]
  exclusions:
    presets: [std-error-handling]
