//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// commands are run one after another, and timed as a whole.
type commands [][]string

// job is one row: the same work done by devlib, by a rival and by LLVM's opt.
type job struct {
	name               string
	setup              commands // once, untimed
	reset              commands // before each run, untimed
	devlib, rival, opt commands
	rivalName          string
	// slow jobs run a twelfth as often.
	slow bool
}

type cost struct {
	time time.Duration
	peak int64 // the largest resident size of any process, in KiB
}

func (c cost) String() string {
	if c.time == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f ms, %.1f MB", c.time.Seconds()*1000, float64(c.peak)/1024)
}

func (all commands) run() (total cost, err error) {
	for _, args := range all {
		cmd := exec.Command(args[0], args[1:]...)
		start := time.Now()
		if err := cmd.Run(); err != nil {
			// Its messages come from a second run, so that no timed one waits for a pipe.
			output, _ := exec.Command(args[0], args[1:]...).CombinedOutput()
			return total, fmt.Errorf("%q: %w\n%.1000s", args, err, output)
		}
		total.time += time.Since(start)
		total.peak = max(total.peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	return total, nil
}

// measure takes the contenders in turn, so that a slow spell of the machine hits all alike.
func (j job) measure(runs int) (row string, err error) {
	if _, err := j.setup.run(); err != nil {
		return "", err
	}
	if j.slow {
		runs = 1 + runs/12
	}
	contenders := [...]commands{j.devlib, j.rival, j.opt}
	var times, peaks [len(contenders)][]int64
	for range runs {
		for i, contender := range contenders {
			if _, err := j.reset.run(); err != nil {
				return "", err
			}
			c, err := contender.run()
			if err != nil {
				return "", err
			}
			times[i], peaks[i] = append(times[i], int64(c.time)), append(peaks[i], c.peak)
		}
	}
	middle := func(i int) cost { return cost{time.Duration(median(times[i])), median(peaks[i])} }
	devlib, rival, comparison := middle(0), middle(1), " | | "
	if rival.time > 0 {
		comparison = fmt.Sprintf("%s: %s | %.2fx | %d%%", j.rivalName, rival, float64(rival.time)/float64(devlib.time), 100*devlib.peak/rival.peak)
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", j.name, devlib, comparison, middle(2)), nil
}

func median(values []int64) int64 {
	slices.Sort(values)
	return values[len(values)/2]
}
