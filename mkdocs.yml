site_name: entityrank
site_dir: build/site
use_directory_urls: false
strict: true
theme: {name: readthedocs, highlightjs: false}
validation:
  anchors: warn
  links: {not_found: info}  # some lead out of docs/; tests/test_docs.py follows them all
plugins:
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_missing_types: false, warn_unknown_params: false}
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
            inherited_members: true
            separate_signature: true
            filters:
              - "!^_"
              - "!^(rank_batch|warm_up|component|scores_of|with_passage|sentence|entries|distinct|beside)$"
