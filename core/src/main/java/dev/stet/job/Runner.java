package dev.stet.job;

/** Where a job's items run. It is no part of the recipe, so a change redoes nothing. */
public enum Runner {
  /** On this machine. */
  LOCAL,
  /** On the nodes of a Slurm cluster that shares the job's folders with this machine. */
  SLURM
}
