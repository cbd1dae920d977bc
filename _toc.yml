format: jb-book
root: welcome
parts:
  - caption: Start here
    chapters:
      - file: chapters/a_first_win
  - caption: Before you model
    chapters:
      - file: chapters/00_look_first
        sections:
          - file: exercises/00_look_first
  - caption: Part I. Five forecasts
    chapters:
      - file: chapters/01_simple_rnn
        sections:
          - file: exercises/01_simple_rnn
      - file: chapters/02_univariate_monthly
        sections:
          - file: exercises/02_univariate_monthly
      - file: chapters/03_multivariate_one_step
        sections:
          - file: exercises/03_multivariate_one_step
      - file: chapters/04_direct_horizon
        sections:
          - file: exercises/04_direct_horizon
      - file: chapters/05_multi_output
        sections:
          - file: exercises/05_multi_output
  - caption: Part II. Can you trust it?
    chapters:
      - file: chapters/06_leaks
        sections:
          - file: exercises/06_leaks
      - file: chapters/07_walk_forward
        sections:
          - file: exercises/07_walk_forward
      - file: chapters/08_intervals
        sections:
          - file: exercises/08_intervals
  - caption: Part III. Beyond prices
    chapters:
      - file: chapters/09_inside_the_cell
        sections:
          - file: exercises/09_inside_the_cell
      - file: chapters/10_demand
        sections:
          - file: exercises/10_demand
      - file: chapters/11_your_own_data
        sections:
          - file: exercises/11_your_own_data
  - caption: Part IV. Forecasting today
    chapters:
      - file: chapters/12_many_series
        sections:
          - file: exercises/12_many_series
      - file: chapters/13_inputs_and_trees
        sections:
          - file: exercises/13_inputs_and_trees
      - file: chapters/14_architectures
        sections:
          - file: exercises/14_architectures
      - file: chapters/15_pretrained
        sections:
          - file: exercises/15_pretrained
      - file: chapters/16_decisions
        sections:
          - file: exercises/16_decisions
  - caption: Part V. The craft of recurrent networks
    chapters:
      - file: chapters/17_rivers
        sections:
          - file: exercises/17_rivers
      - file: chapters/18_sample_paths
        sections:
          - file: exercises/18_sample_paths
      - file: chapters/19_smoothing
        sections:
          - file: exercises/19_smoothing
      - file: chapters/20_linear_recurrence
        sections:
          - file: exercises/20_linear_recurrence
  - caption: Part VI. On your own
    chapters:
      - file: chapters/21_shipping
        sections:
          - file: exercises/21_shipping
      - file: chapters/the_challenge
        sections:
          - file: challenges/soil
          - file: challenges/traffic
          - file: challenges/parking
          - file: challenges/oil
  - caption: Reference
    chapters:
      - file: docs/glossary
      - file: docs/troubleshooting
      - file: docs/installing
      - file: docs/commands
      - file: docs/files
      - file: docs/forecasting
      - file: docs/reference
      - file: docs/source
      - file: data/README
      - file: docs/test-periods
      - file: docs/benchmarks
      - file: docs/further-reading
  - caption: Teach and contribute
    chapters:
      - file: docs/teaching
      - file: docs/contributing
      - file: docs/writing-exercises
