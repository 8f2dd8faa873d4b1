# Makes small synthetic tables, and writes what rpart and glmnet answer on them. Run it in this folder.
library(rpart)
library(glmnet)
set.seed(1)

count <- 220
rows <- data.frame(a = round(rnorm(count), 2), b = round(runif(count), 2), noise = round(rnorm(count), 2))
rows$near_a <- round(rows$a + rnorm(count, sd = 0.5), 2)
rows$colour <- factor(sample(c("blue", "green", "red"), count, replace = TRUE))
rows$amount <- round(2 * rows$a - 3 * rows$b + (rows$colour == "red") + rnorm(count, sd = 0.5), 3)
rows$class <- factor(ifelse(rows$amount + rnorm(count, sd = 0.5) > -1, "yes", "no"))
rows$a[sample(count, 35)] <- NA
train <- rows[1:160, ]
test <- rows[161:count, ]
write.csv(train, "train.csv", row.names = FALSE, quote = FALSE)
write.csv(test, "test.csv", row.names = FALSE, quote = FALSE)

classes <- rpart(class ~ . - amount, train, xval = 0)
amounts <- rpart(amount ~ . - class, train, xval = 0)
answers <- data.frame(class = predict(classes, test, type = "class"), amount = predict(amounts, test))
write.csv(answers, "rpart.csv", row.names = FALSE, quote = FALSE)

numbers <- as.matrix(train[c("b", "noise", "near_a")])
coefficients <- function(...) as.vector(coef(glmnet(numbers, ..., lambda = 0.05, thresh = 1e-14)))
answers <- data.frame(feature = c("(intercept)", colnames(numbers)),
                      class = coefficients(train$class, family = "binomial"),
                      amount = coefficients(train$amount, alpha = 0.5))
write.csv(answers, "glmnet.csv", row.names = FALSE, quote = FALSE)
