title: Beat the Baseline
author: the Beat the Baseline authors
copyright: "2026–2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, benchmarks, lib, tests]

# Chapters are run by lib/course/book/runs.py, which also notices changes in lib/ and data/.
execute:
  execute_notebooks: "off"
  stderr_output: remove

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions:
    - lib.course.book.sphinx_extension
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  recursive_update: true
  config:
    # The extension hands over each .py notebook already converted.
    nb_custom_formats:
      .py: [nbformat.reads, { as_version: 4 }]
    nb_merge_streams: true
    html_copy_source: false
    myst_heading_anchors: 3
    # For docs/reference.md. The mocked packages take many seconds to import.
    autodoc_mock_imports: [keras, tensorflow, arch, sklearn, statsmodels, yfinance]
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    add_module_names: false
    toc_object_entries: false
    html_domain_indices: false
    html_use_index: false # the glossary and the search do its job
    html_theme_options:
      navbar_persistent: [] # or the menu button is dead on phones
      home_page_in_toc: true
