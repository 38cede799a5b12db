# Times R's JADE package. Arguments: frjd or JADE, a file of doubles, the size, and the number of
# matrices or samples. Prints the seconds, then the unmixing matrix by rows.
suppressMessages(library(JADE))
arguments <- commandArgs(trailingOnly = TRUE)
size <- as.integer(arguments[3])
count <- as.integer(arguments[4])
values <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)

if (arguments[1] == "frjd") {
  matrices <- array(values, c(size, size, count))
  run <- function() t(frjd(matrices, maxiter = 1000)$V)
} else {
  samples <- matrix(values, count, size, byrow = TRUE)
  run <- function() JADE(samples, maxiter = 1000)$W
}

# The clock ticks in milliseconds, so each try repeats the call until it is long enough.
repeats <- 1
times <- c()
while (length(times) < 3 && sum(times) < 3) {
  used <- system.time(for (i in seq_len(repeats)) unmixing <- run())
  used <- used[["user.self"]] + used[["sys.self"]]
  if (used < 0.05) repeats <- repeats * 4 else times <- c(times, used / repeats)
}
cat(format(c(min(times), t(unmixing)), digits = 17), "\n")
