# The R side of compare.py. Prints the seconds that a job takes once its data are loaded.
#
# usage: peers.R ranked-trees|greedy-knn|study|tree PREFIX
#        peers.R MRMR|JMI|glmnet|ranger|boruta FILE THREADS
arguments <- commandArgs(trailingOnly = TRUE)
job <- arguments[1]

seconds <- function(work) system.time(work)[["elapsed"]]

if (job %in% c("MRMR", "JMI")) {
  table <- read.csv(arguments[2], colClasses = "factor")
  columns <- table[names(table) != "class"]
  filter <- getExportedValue("praznik", job)
  cat(seconds(filter(columns, table$class, k = 50, threads = 1)), "\n")
  quit()
}

if (job %in% c("glmnet", "ranger", "boruta")) {
  table <- read.csv(arguments[2], stringsAsFactors = TRUE)
  columns <- table[names(table) != "class"]
  label <- factor(table$class)
  threads <- as.integer(arguments[3])
  package <- loadNamespace(c(glmnet = "glmnet", ranger = "ranger", boruta = "Boruta")[[job]])
  if (job == "glmnet") {
    columns <- as.matrix(columns)
    doParallel::registerDoParallel(threads)
  }
  set.seed(1)
  cat(seconds(switch(job,
    glmnet = package$cv.glmnet(columns, label, family = "binomial", nfolds = 5, parallel = TRUE),
    ranger = predict(package$ranger(x = columns, y = label, num.threads = threads, oob.error = FALSE,
                                    respect.unordered.factors = "order"), columns, num.threads = threads),
    boruta = package$Boruta(columns, label, num.threads = threads)
  )), "\n")
  quit()
}

library(rpart)
library(class)
CPS <- c(0.05, 0.01, 0.005, 0.001, 0.0005)
POOL <- c("gen_agree", "num_agree", "lemma_agree", "app_in_coord", "sibl", "akt_agree", "subj_agree",
          "sent_dist", "clause_dist", "cand_ord", "cand_tfa", "coll", "cand_freq")

files <- lapply(c("train", "dev", "test"), function(name) {
  cbind(read.csv(sprintf("%s.%s.csv", arguments[2], name), stringsAsFactors = TRUE), split = name)
})
rows <- do.call(rbind, files)
label <- factor(rows$class)
training <- rows$split == "train"
whole <- rows[!names(rows) %in% c("anaph_id", "class", "split")]

indicators <- function(name) {
  column <- whole[[name]]
  if (!is.factor(column)) return(whole[name])
  seen <- unique(as.character(column[training]))
  setNames(data.frame(outer(column, seen, "==") + 0), make.names(paste(name, seen, sep = ".")))
}
one_hot <- do.call(cbind, lapply(names(whole), indicators))
one_hot_pool <- unlist(lapply(POOL, function(name) names(indicators(name))))

tree <- function(cp) function(table, scored) {
  control <- rpart.control(cp = cp, xval = 0, maxcompete = 0, maxsurrogate = 0)
  model <- rpart(label[training] ~ ., table[training, , drop = FALSE], control = control)
  predict(model, table[scored, , drop = FALSE], type = "class")
}

# class::knn gives up on too many ties; such a set then finds nothing.
neighbours <- function(table, scored) {
  tryCatch(knn(table[training, , drop = FALSE], table[scored, , drop = FALSE], label[training], k = 7),
           error = function(cause) rep("0", sum(scored)))
}

scorer <- function(learner, table, on) function(features) {
  scored <- rows$split == on
  found <- learner(table[features], scored) == "1"
  gold <- label[scored] == "1"
  2 * sum(found & gold) / (sum(found) + sum(gold))
}

entropy <- function(codes) {
  shares <- tabulate(codes) / length(codes)
  -sum(shares[shares > 0] * log(shares[shares > 0]))
}
information <- function(a, b) entropy(a) + entropy(b) - entropy((a - 1) * max(b) + b)

ranking <- function(table, method, top) {
  codes <- lapply(table[training, ], function(column) match(column, unique(column)))
  classes <- as.integer(label[training])
  merit <- if (method == "cor") {
    suppressWarnings(abs(cor(table[training, ], classes))[, 1])
  } else {
    vapply(codes, information, 0, classes)
  }
  if (method != "mrmr") return(head(names(merit)[order(-merit)], top))
  chosen <- character()
  overlap <- 0 * merit
  for (step in seq_len(min(top, length(merit)))) {
    best <- names(which.max(replace(merit - overlap / max(step - 1, 1), chosen, -Inf)))
    chosen <- c(chosen, best)
    overlap <- overlap + vapply(codes, information, 0, codes[[best]])
  }
  chosen
}

ranked <- function(score, order, start) {
  kept <- head(order, start)
  current <- score(kept)
  for (feature in tail(order, -start)) {
    trial <- score(c(kept, feature))
    if (current == 0 || trial > current + 0.005) {
      kept <- c(kept, feature)
      current <- trial
    }
  }
}

greedy <- function(score, pool, kept) {
  current <- score(kept)
  while (length(untried <- setdiff(pool, kept)) > 0) {
    trials <- vapply(untried, function(feature) score(c(kept, feature)), 0)
    if (max(trials) <= current + 0.005) break
    kept <- c(kept, names(which.max(trials)))
    current <- max(trials)
  }
}

ranked_trees <- function(table, top, on) {
  for (method in c("mi", "mrmr")) {
    order <- ranking(table, method, top)
    for (cp in CPS) ranked(scorer(tree(cp), table, on), order, 1)
  }
}

greedy_trees <- function(table, pool) {
  start <- ranking(table, "mrmr", 3)
  for (cp in CPS) greedy(scorer(tree(cp), table, "test"), pool, start)
}

greedy_knn <- function() greedy(scorer(neighbours, one_hot, "test"), one_hot_pool, c("clause_dist", "cand_ord"))

# The kNN searches run once, and count for each of the study's six values of k and five repeats.
study <- function() {
  trees <- seconds({
    ranked_trees(whole, Inf, "test")
    ranked_trees(one_hot, 100, "test")
    greedy_trees(whole, POOL)
    greedy_trees(one_hot, one_hot_pool)
  })
  rankings <- seconds(orders <- lapply(c("cor", "mi", "mrmr"), function(method) ranking(one_hot, method, 100)))
  searches <- seconds({
    Map(function(order, start) ranked(scorer(neighbours, one_hot, "test"), order, start), orders, c(10, 10, 1))
    greedy_knn()
  })
  trees + rankings + 6 * 5 * searches
}

set.seed(1)
cat(switch(job,
  "ranked-trees" = seconds(ranked_trees(whole, Inf, "dev")),
  "greedy-knn" = seconds(greedy_knn()),
  "tree" = min(replicate(5, seconds(tree(0.001)(whole, rep(TRUE, nrow(rows)))))),
  "study" = study()
), "\n")
