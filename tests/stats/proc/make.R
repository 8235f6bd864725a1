# Makes the synthetic data sets in this folder and records pROC's values for them in values.json.
#
#   apt-get install --no-install-recommends r-cran-proc r-cran-jsonlite
#   cd tests/proc && Rscript make.R

suppressPackageStartupMessages(library(pROC))
set.seed(1, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")

shuffled_labels <- function(positives, negatives) sample(rep(1:0, c(positives, negatives)))
shifted <- function(y, gap) gap * y + rnorm(length(y))

# Each has the label y, then one column a model.
sets <- list(
  ties = local({
    y <- shuffled_labels(60, 90)
    data.frame(y, tenths = round(plogis(shifted(y, 1)), 1), whole = round(shifted(y, 0.7)))
  }),
  rare_class = local({
    y <- shuffled_labels(6, 394)
    data.frame(y, strong = round(shifted(y, 2), 3), weak = round(shifted(y, 0.5), 3))
  }),
  heavy_skew = local({
    y <- shuffled_labels(40, 110)
    data.frame(y, huge = signif(exp(8 * shifted(y, 1)), 4), tiny = signif(exp(9 * shifted(y, 1.5) - 60), 4))
  }),
  ratings = local({
    y <- shuffled_labels(50, 60)
    rated <- function(gap) findInterval(shifted(y, gap), c(-0.5, 0.3, 1, 1.8)) + 1
    data.frame(y, first = rated(1.5), second = rated(1))
  }),
  three_correlated = local({
    y <- shuffled_labels(80, 120)
    common <- shifted(y, 1.2)
    blurred <- function(spread) round(common + rnorm(length(y), sd = spread), 3)
    data.frame(y, a = blurred(0.1), b = blurred(0.3), c = blurred(1))
  }),
  near_perfect = local({
    y <- shuffled_labels(100, 100)
    data.frame(y, best = round(shifted(y, 4.2), 3), close = round(shifted(y, 3.3), 3))
  })
)

# 17 digits give a double back exactly; jsonlite would write 15.
exact <- function(x) structure(sprintf("%.17g", as.numeric(x)), class = "json")

model_values <- function(curve) {
  interval <- ci.auc(curve, method = "delong")
  list(
    auc = exact(auc(curve)),
    se = exact(sqrt(var(curve, method = "delong"))),
    low = exact(interval[1]),
    high = exact(interval[3]),
    partial_auc = exact(auc(curve, partial.auc = c(1, 0.9), partial.auc.focus = "specificity"))
  )
}

pair_values <- function(pair, curves) {
  test <- roc.test(curves[[pair[1]]], curves[[pair[2]]], method = "delong", paired = TRUE)
  list(a = pair[1], b = pair[2], z = exact(test$statistic), p_value = exact(test$p.value))
}

set_values <- function(name) {
  file <- paste0(name, ".csv")
  write.csv(sets[[name]], file, row.names = FALSE, quote = FALSE)
  rows <- read.csv(file) # so that pROC sees the numbers as written
  curves <- lapply(rows[-1], function(score) roc(rows$y, score, levels = 0:1, direction = "<"))
  list(
    models = lapply(curves, model_values),
    pairs = combn(names(curves), 2, pair_values, simplify = FALSE, curves = curves)
  )
}

values <- list(
  made_with = paste0("pROC ", packageVersion("pROC"), ", R ", getRversion()),
  sets = sapply(names(sets), set_values, simplify = FALSE)
)
writeLines(jsonlite::toJSON(values, auto_unbox = TRUE, pretty = TRUE, json_verbatim = TRUE), "values.json")
