// The table's columns. They are the trace's steps, then further passes through its loop if past
// operators make the passes differ. So a position is a column, and shows a step.

class Timeline {
  constructor(trace, positions) {
    this.trace = trace;
    this.steps = trace.actions.length;
    this.length = Math.max(positions, this.steps);
    this.loop = trace.loop;
    this.period = this.loop === null ? 0 : this.steps - this.loop;
    this.stutters = this.period === 1 && trace.loopAction === ABSENT;
  }

  stepAt(position) {
    return position < this.steps ? position : this.loop + ((position - this.loop) % this.period);
  }

  /** 0 before the loop, then 1 for the first pass through it, and so on. */
  passAt(position) {
    if (this.loop === null || position < this.loop) return 0;
    return 1 + Math.floor((position - this.loop) / this.period);
  }

  /** The position that follows, or null at the end of a finite trace. */
  after(position) {
    if (position + 1 < this.length) return position + 1;
    return this.loop === null ? null : this.length - this.period;
  }

  before(position) {
    return position ? position - 1 : null;
  }

  /** The action that leads to a position, if it is known. */
  actionAt(position) {
    const step = this.stepAt(position);
    const closesLoop = position >= this.steps && step === this.loop;
    return DATA.actions[closesLoop ? this.trace.loopAction : this.trace.actions[step]];
  }

  /** What follows the last step, in words. */
  ending() {
    if (this.loop === null) return "";
    const action = DATA.actions[this.trace.loopAction];
    if (action) return `${actionText(action)} leads back to step ${this.loop}`;
    if (this.stutters) return "nothing more happens: the behaviour stutters in this state for ever";
    return `a step leads back to step ${this.loop}`;
  }
}

const actionText = (action) => action.name + action.args;
