use v5.36;
use PerCUDA;
use List::Util qw(first max min sum sum0);

# calls.t says what the comments mean. Plain kernels come first.

# call: k=2.5 v:f=random:300001 out:f=random:300001
# call: k=2.5 v:f=random:3 out:f=random:3
# call: k=2.5 v:f=random:0 out:f=random:0
# mixed: k=2.5 v:f=random:90000 out:f=random:90001
# enqueues
sub saxpy :Kernel ($k, $v, $out) { $out->[$_] += $k * $v->[$_] for keys @$out }

# call: xs:d=random:6000 ys:d=random:6000
# mixed: xs:d=random:100 ys:d=random:100
# mixed: xs:d=random:0 ys:d=random:0
# mixed: xs:d=random:3000 ys:d=random:2999
sub mean_gap :Kernel ($xs, $ys) {
    my $total = 0;
    for my $i (keys @$xs) {
        my $least = 2;
        for my $j (keys @$xs) {
            next if $j == $i;
            my ($dx, $dy) = ($xs->[$i] - $xs->[$j], $ys->[$i] - $ys->[$j]);
            my $square = $dx * $dx + $dy * $dy;
            $least = $square if $square < $least;
        }
        $total += sqrt $least;
    }
    return $total / @$xs;
}

# call: p:d=random:300x200 q:d=random:200x260 out:d=zeros:300x260
# call: p:d=random:5x7 q:d=random:7x3 out:d=zeros:5x3
# enqueues
sub product :Kernel ($p, $q, $out) {
    for my $i (keys @$out) {
        for my $j (keys $out->[0]->@*) {
            my $sum = 0;
            $sum += $p->[$i][$_] * $q->[$_][$j] for keys @$q;
            $out->[$i][$j] = $sum;
        }
    }
}

# call: v:f=random:1000003
# mixed: v:f=random:0
# mixed: v:f=random:100000:777=NaN
sub summary :Kernel ($v) {
    my ($total, $above) = (0, 0);
    $total += $_ for @$v;
    for my $value (@$v) { $above++ if $value > 0.5 }
    return ($above, max(@$v), $total == $total ? $total : -1, $above > 10);
}

# call: v:d=random:200000
# mixed: v:d=zeros:200000
sub normalise :Kernel ($v) {
    my $sum = 0;
    $sum += $_ * $_ for @$v;
    $_ /= sqrt $sum for @$v;
    return sqrt $sum;
}

# call: u:d=random:20000:0=7 w:d=random:20000 steps=51
# call: u:d=random:20000:0=7 w:d=random:20000 steps=50
# mixed: u:d=random:20000 w:d=random:10000 steps=3
# mixed: u:d=random:2 w:d=random:2 steps=3
sub heat :Kernel ($u, $w, $steps) {
    for (1 .. $steps) {
        $w->[$_] = ($u->[ $_ - 1 ] + $u->[ $_ + 1 ]) / 2 for 1 .. $#$u - 1;
        ($u, $w) = ($w, $u);
    }
    return $u;
}

# call: grid:f=random:200x300 next:f=zeros:200x300 steps=9
# call: grid:f=random:2100x2100 next:f=zeros:2100x2100 steps=3
# enqueues
sub smooth :Kernel ($grid, $next, $steps) {
    for (1 .. $steps) {
        for my $i (1 .. $#$grid - 1) {
            for my $j (1 .. $grid->[0]->$#* - 1) {
                $next->[$i][$j] = ($grid->[ $i - 1 ][$j] + $grid->[ $i + 1 ][$j] + $grid->[$i][ $j - 1 ] + $grid->[$i][ $j + 1 ]) / 4;
            }
        }
        ($grid, $next) = ($next, $grid);
    }
}

# call: v:d=random:50000 limit=0.001
sub converge :Kernel ($v, $limit) {
    my ($steps, $change) = (0, 1);
    while ($change > $limit) {
        $change = 0;
        for my $i (keys @$v) {
            my $new = ($v->[$i] + 2 / ($v->[$i] + 1)) / 2;
            $change += abs($new - $v->[$i]);
            $v->[$i] = $new;
        }
        $steps++;
    }
    return ($steps, $change);
}

# mixed: v:d=random:400000:300123=5 bar=2.0
# call: v:d=random:400000 bar=2.0
sub find :Kernel ($v, $bar) {
    for my $i (keys @$v) { return $i if $v->[$i] > $bar }
    return;
}

# mixed: m:d=random:120x120:0=9
sub eliminate :Kernel ($m) {
    my $determinant = 1;
    for my $k (keys @$m) {
        my $pivot = $m->[$k];
        $determinant *= $pivot->[$k];
        for my $i ($k + 1 .. $#$m) {
            my $factor = $m->[$i][$k] / $pivot->[$k];
            $m->[$i][$_] -= $factor * $pivot->[$_] for $k .. $#$m;
        }
    }
    return $determinant;
}

# call: v:d=random:1000003 out:d=zeros:1000003
sub keep_large :Kernel ($v, $out) {
    my $count = 0;
    for my $value (@$v) { $out->[ $count++ ] = $value if $value > 0.7 }
    return $count;
}

# call: v:d=random:100000 order:i=reversed:100000 out:d=zeros:100000
# mixed: v:d=random:100000 order:i=reversed:100000:5=9 out:d=zeros:100000
sub scatter :Kernel ($v, $order, $out) { $out->[ $order->[$_] ] = $v->[$_] for keys @$v }

# call: v:q=random:100000
# mixed: v:q=random:100000:500=4611686018427387904
# enqueues
sub double_all :Kernel ($v) { $_ = $_ * 2 + 1 for @$v; return }

# call: bytes:C=random:500000 counts:i=zeros:100
# enqueues
sub histogram :Kernel ($bytes, $counts) { $counts->[$_]++ for @$bytes }

# mixed: keys:i=random:100000 v:d=random:100000 sums:d=zeros:100
# warns: a loop runs on the host, because of this shared update of fractions
sub sums_by_key :Kernel ($keys, $v, $sums) { $sums->[ $keys->[$_] ] += $v->[$_] for keys @$v }

# call: count=1000000
sub darts :Kernel ($count) {
    my $hits = 0;
    for (1 .. $count) { my ($p, $q) = (rand, rand); $hits++ if $p * $p + $q * $q < 1 }
    return 4 * $hits / $count;
}

# mixed: v:d=random:50000
sub median :Kernel ($v) {
    my @sorted = sort { $a <=> $b } map { $_ * $_ } @$v;
    return ($sorted[ @sorted / 2 ], sum(@sorted));
}

# call: v:f=random:3000001 sums:d=zeros:3000001
# call: v:f=random:700 sums:d=zeros:700
sub running :Kernel ($v, $sums) {
    my $total = 0;
    $sums->[$_] = $total += $v->[$_] for keys @$v;
    return $total;
}

# call: v:q=random:700001
# call: v:q=random:3
# mixed: v:q=random:100000:500=9223372036854775000
sub accumulate :Kernel ($v) {
    $v->[$_] += $v->[ $_ - 1 ] for 1 .. $#$v;
    return;
}

# mixed: v:d=random:50000 out:d=zeros:50000
# warns: a sort
sub order :Kernel ($v, $out) { @$out = sort { $a <=> $b } @$v; return }

# mixed: p:d=random:90x70
# mixed: p:d=random:0x70
sub transposed :Kernel ($p) {
    my @out;
    for my $i (keys @$p) { $out[$_][$i] = $p->[$i][$_] for keys $p->[0]->@* }
    return (\@out, scalar @out);
}

# mixed: v:i=random:20000
sub odd_squares :Kernel ($v) { return map { $_ * $_ } grep { $_ % 2 } @$v }

# refused: n=5 => a result is no rectangle
sub triangle :Kernel ($n) { return [ map { [ 1 .. $_ ] } 1 .. $n ] }

# mixed: start:d=random:30000 steps=20
# built
sub diffuse :Kernel ($start, $steps) {
    my @now = @$start;
    for (1 .. $steps) {
        my @next = (0) x @now;
        $next[$_] = ($now[ $_ - 1 ] + $now[$_] + $now[ $_ + 1 ]) / 3 for 1 .. $#now - 1;
        @now = @next;
    }
    $start->[$_] = $now[$_] for keys @now;
}

# mixed: v:i=random:60000
sub tables :Kernel ($v) {
    my (@counts, @peaks, @table);
    $counts[ 2 * $_ ]++ for @$v;
    for my $i (keys @$v) { push @peaks, [ $i, $v->[$i] ] if $v->[$i] > 90 }
    for my $i (0 .. 199) { $table[$i][$_] = $i * $_ + 0.5 for 0 .. 299 }
    my @queue = (1, 2);
    push @queue, shift(@queue) + $queue[0] for 1 .. 20;
    unshift @queue, 0.5;
    return (scalar @counts, $counts[4], $counts[5], $peaks[-1][0], sum0(map { sum @$_ } @table), $queue[0] + $queue[-1]);
}

# mixed: v:d=random:1000
# warns: no loop is parallel
sub smoothed :Kernel ($v) {
    my $level = 0;
    $_ = $level = 0.9 * $level + 0.1 * $_ for @$v;
    die "the level is $level\n" if $level > 0.2;
}

# mixed: v:d=random:3000
# warns: no loop is parallel
sub powers :Kernel ($v) {
    my $level = 0.5;
    $_ = $level = ($level**3 + $_**2 + $_**0.5) / 3 for @$v;
    return;
}

# mixed: v:i=random:3000
# warns: no loop is parallel
# built
sub best_run :Kernel ($v) {
    my ($best, $run) = (0, 0);
    for my $value (@$v) {
        $run  = max($run + $value - 50, 0);
        $best = max($best, $run);
    }
    return $best;
}

# call: points:d=random:50000x4 centres:d=random:8x4 label:i=zeros:50000
sub assign :Kernel ($points, $centres, $label) {
    my $moved = 0;
    for my $i (0 .. $#$points) {
        my ($best, $least) = (0, 1e300);
        for my $c (0 .. $#$centres) {
            my $d = 0;
            $d += ($points->[$i][$_] - $centres->[$c][$_])**2 for 0 .. 3;
            ($best, $least) = ($c, $d) if $d < $least;
        }
        $moved++ if $label->[$i] != $best;
        $label->[$i] = $best;
    }
    return $moved;
}

# call: img:C=random:400x600 out:C=zeros:400x600
# enqueues
sub sobel :Kernel ($img, $out) {
    my ($h, $w) = (scalar @$img, scalar @{ $img->[0] });
    for my $r (1 .. $h - 2) {
        for my $c (1 .. $w - 2) {
            my $gx = $img->[$r][$c + 1] - $img->[$r][$c - 1];
            my $gy = $img->[$r + 1][$c] - $img->[$r - 1][$c];
            $out->[$r][$c] = min(255, int sqrt($gx * $gx + $gy * $gy));
        }
    }
    return;
}

# call: limit=200000
sub collatz :Kernel ($limit) {
    my ($best, $where) = (0, 0);
    for my $start (1 .. $limit) {
        my ($n, $steps) = ($start, 0);
        while ($n != 1) { $n = $n % 2 ? 3 * $n + 1 : $n >> 1; $steps++ }
        ($best, $where) = ($steps, $start) if $steps > $best;
    }
    return ($where, $best);
}

# mixed: n=300000
sub primes :Kernel ($n) {
    my @sieve = (1) x ($n + 1);
    for (my $p = 2; $p * $p <= $n; $p++) {
        next unless $sieve[$p];
        for (my $m = $p * $p; $m <= $n; $m += $p) { $sieve[$m] = 0 }
    }
    return scalar grep { $sieve[$_] } 2 .. $n;
}

# Nests that are reordered.

# call: rows=300 columns=260 inner=200 beta=1.5 p:d=random:300x200 q:d=random:200x260 out:d=random:300x260
# call: rows=3 columns=2 inner=5 beta=1.5 p:d=random:3x5 q:d=random:5x2 out:d=random:3x2
# mixed: rows=300 columns=260 inner=0 beta=1.5 p:d=random:300x1 q:d=random:1x260 out:d=random:300x260
# mixed: rows=300 columns=260 inner=201 beta=1.5 p:d=random:300x200 q:d=random:200x260 out:d=random:300x260
# enqueues
# built
sub gemm :Kernel ($rows, $columns, $inner, $beta, $p, $q, $out) {
    for my $i (0 .. $rows - 1) {
        $out->[$i][$_] *= $beta for 0 .. $columns - 1;
        for my $k (0 .. $inner - 1) {
            $out->[$i][$_] += $p->[$i][$k] * $q->[$k][$_] for 0 .. $columns - 1;
        }
    }
    return;
}

# call: steps=7 n=300 u:d=random:300x300 w:d=random:300x300
# call: steps=2 n=2100 u:d=random:2100x2100 w:d=zeros:2100x2100
# enqueues
sub jacobi :Kernel ($steps, $n, $u, $w) {
    for (my $step = 0 ; $step < $steps ; $step++) {
        for (my $i = 1 ; $i < $n - 1 ; $i++) {
            $w->[$i][$_] = 0.25 * ($u->[$i][ $_ - 1 ] + $u->[$i][ $_ + 1 ] + $u->[ $i - 1 ][$_] + $u->[ $i + 1 ][$_]) for 1 .. $n - 2;
        }
        for (my $i = 1 ; $i < $n - 1 ; $i++) {
            $u->[$i][$_] = $w->[$i][$_] for 1 .. $n - 2;
        }
    }
    return;
}

# call: steps=9 n=200 u:d=random:200x200
# enqueues
sub seidel :Kernel ($steps, $n, $u) {
    for (1 .. $steps) {
        for my $i (1 .. $n - 2) {
            $u->[$i][$_] = 0.25 * ($u->[$i][ $_ - 1 ] + $u->[$i][ $_ + 1 ] + $u->[ $i - 1 ][$_] + $u->[ $i + 1 ][$_]) for 1 .. $n - 2;
        }
    }
    return;
}

# call: n=150 m:d=random:150x150:0=9
# mixed: n=150 m:d=zeros:150x150:0=9
# enqueues
sub factorise :Kernel ($n, $m) {
    for my $i (0 .. $n - 1) {
        for my $j (0 .. $i - 1) {
            $m->[$i][$j] -= $m->[$i][$_] * $m->[$_][$j] for 0 .. $j - 1;
            $m->[$i][$j] /= $m->[$j][$j];
        }
        for my $j ($i .. $n - 1) {
            $m->[$i][$j] -= $m->[$i][$_] * $m->[$_][$j] for 0 .. $i - 1;
        }
    }
    return;
}

# The inner sum alone could not keep its order on the GPU, but the nest has no need of it.
# call: m:d=random:400x300 v:d=random:300 between:d=zeros:400 out:d=zeros:300
# enqueues
sub normal_product :Kernel ($m, $v, $between, $out) {
    for my $i (keys @$m) {
        $between->[$i] += $m->[$i][$_] * $v->[$_] for keys @$v;
        $out->[$_] += $m->[$i][$_] * $between->[$i] for keys @$v;
    }
    return;
}

# Grid kernels.

# call: v:d=random:5000001 total:d=random:1
# call: v:d=random:5000001:4500000=0 total:d=random:1
# enqueues
sub harmonic :Kernel(size => 'v') ($v, $total) { $total->[0] += 1 / $v->[$x] }

# call: m:f=random:700x900 total:f=zeros:2 rows=700 columns=900
# call: m:f=random:700x900 total:f=zeros:2 rows=600 columns=333
# enqueues
sub corner_sum :Kernel(size => [ 'rows', 'columns' ]) ($m, $total, $rows, $columns) { $total->[1] += $m->[$x][$y] }

# call: v:d=random:90000 out:d=random:90000 rows=300 n=300
# refused: v:d=random:90000 out:d=random:90000 rows=300 n=299 => race: one cell writes an element that another uses
# enqueues
# built
sub flat :Kernel(size => [ 'rows', 300 ]) ($v, $out, $rows, $n) { $out->[ $x * $n + $y ] = $v->[ $y * 300 + $x ] }

# call: v:d=random:90000 out:d=random:90000 rows=300 n=300
# refused: v:d=random:90000 out:d=random:90000 rows=300 n=7 => cells add fractions to the same element of $out
# enqueues
sub flat_sum :Kernel(size => [ 'rows', 300 ]) ($v, $out, $rows, $n) { $out->[ $x * $n + $y ] += $v->[ $_ * 300 + $y ] for 0 .. 9 }

# call: order:i=reversed:50000 out:i=zeros:50000
# refused: order:i=reversed:50000:40000=3 out:i=zeros:50000 => race:
# call: order:i=reversed:50000:40000=50000 out:i=zeros:50000
# enqueues
sub invert :Kernel(size => 'order') ($order, $out) { $out->[ $order->[$x] ] = $x }

# call: v:d=random:50000 most:d=zeros:1
# refused: v:d=random:50000:7=NaN most:d=zeros:1 => meets NaN
# enqueues
sub greatest :Kernel(size => 'v') ($v, $most) { $most->[0] = max($most->[0], $v->[$x]) }
