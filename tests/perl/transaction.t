# With the fallback on, a packed call does just what perl does, or else nothing, and perl runs it.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(engine);

use Data::Dumper ();
use Hash::Util   qw(lock_keys);
use JSON::PP     ();
use Scalar::Util qw(dualvar weaken);
use Tie::Scalar  ();

use PerCUDA;

## no critic (ProhibitStringyEval ProhibitPackageVars ProhibitMultiplePackages RequireInterpolationOfMetachars)
local $ENV{PERCUDA_FALLBACK} = 1;
our ($outer, @log);

package Noisy {
    sub DESTROY { push @log, 'destroyed'; return }
}

package Counting {
    sub TIESCALAR ($class) { return bless \my $count, $class }
    sub FETCH     ($self)  { return ++$$self }
}

# All that can be seen of a use of the sub: its values, error, warnings and output.
sub outcome_of ($code, $use) {
    local ($outer, @log) = (0);
    local $SIG{__WARN__} = sub ($text) { push @log, "warning: $text" };
    open my $capture, '>', \my $printed or BAIL_OUT("cannot print to a string: $!");
    my $selected = select $capture;                  ## no critic (ProhibitOneArgSelect)
    my @values   = eval { $use->($code) };
    select $selected;                                ## no critic (ProhibitOneArgSelect)
    close $capture;
    return Data::Dumper->new([ \@values, "$@", \@log, $printed, $outer ])->Sortkeys(1)->Useqq(1)->Dump =~ s/[(]0x\w+[)]//grx;
}

# Each case is who is to run the call, a sub, and a use of it as $k.
for my $case (split /\n\n/x, <<'CASES') {
perl: die keeps its words, and the stores and the output before it
($v) { for (@$v) { print "at $_;"; die "bad\n" if $_ < 0; $_ *= 2 } 1 }
my @v = (1, 2, -1); eval { $k->(\@v) }; ($@, @v)

perl: a division by zero
($n) { $outer++; 1 / $n }
$k->(0)

perl: too few arguments
($p, $q) { $p + $q }
$k->(1)

perl: warn
($n) { warn "n is $n" if $n; $n }
$k->(1)

packed: a warn that is not reached, and output
($n) { warn "n is $n" if $n; print 'none'; $n }
$k->(0)

packed: strings stay strings, and numbers become numbers
($v) { $v->[0] += 0; $v->[1] }
my @v = qw(1 2 3.5); JSON::PP::encode_json([ $k->(\@v), @v ])

packed: fields that are not used may be anything, and stay as they are
($h) { ++$h->{n} }
my %h = (n => 1, code => \&weaken, text => "\x{141}", both => dualvar(5, 'five'), big => 1e15); $h{self} = \%h; ($k->(\%h), "@h{qw(text both big)}", delete $h{self} == \%h)

packed: so may an argument, and what is only passed on
($unused, $rows) { [ reverse @$rows ] }
my $loop = [ sub { } ]; push @$loop, $loop; my $r = $k->(\*STDIN, [ $loop, {} ]); @$loop = (); $r->[1] == $loop

packed: an entry is deleted, and one that is not used is kept
($h) { delete $h->{old}; $h->{new} = 2 }
my %h = (old => 1, other => 3); ($k->(\%h), \%h)

packed: a hash that is reached twice, and needed whole only the second time
($one, $all) { my $n = $one->{a}; $n += $_ for values %{ $all->[0] }; $n }
my %h = (a => 1, b => 20); $k->(\%h, [ \%h ])

packed: a row that is an argument too
($m, $row) { $row->[0] = 5; $m->[0][0] }
my @m = ([1], [2]); ($k->(\@m, $m[0]), @m)

perl: a cycle that only a second way into it shows
($p, $q) { $p->[0][0][0] && $q->[0][0][0][0][0] ? 1 : 0 }
my ($p, $q) = ([], []); @$p = ($q); @$q = ($p); my $r = $k->($p, $q); @$p = (); $r

packed: an object's fields
($self) { $self->{sum} += $_ for $self->{items}->@*; $self }
my $object = bless { sum => 0, items => [ 1, 2 ] }, 'Noisy'; ($k->($object) == $object, $object->{sum})

perl: an object that overloads
($h) { $h->{flag} ? 'yes' : 'no' }
$k->({ flag => JSON::PP::false })

perl: an object that is dropped
($v) { $v->[0] = 1; push @log, 'after' }
$k->([ bless [], 'Noisy' ])

perl: a weak reference whose target is dropped
($h) { $h->{strong} = 0; defined $h->{weak} }
my %h = (strong => []); weaken($h{weak} = $h{strong}); $k->(\%h)

perl: a dualvar that is copied
($v) { $v->[0] }
'' . $k->([ dualvar(5, '7') ])

perl: a locked hash
($h) { $h->{typo} // 5 }
my %h = (n => 1); lock_keys %h; $k->(\%h)

perl: a tied argument
{ $_[0] + $_[0] }
tie my $count, 'Counting'; $k->($count)

packed: values come in the order of perl's keys
($h) { values %$h }
my %h = map { $_ => $_ } 'a' .. 'z'; my @values = $k->(\%h); "@values" eq join ' ', keys %h

packed: even if the kernel names some of them
($h) { my @seen = ($h->{q} + $h->{c}); while (my ($key) = each %$h) { push @seen, $key } (@seen, keys %$h) }
my %h = map { $_ => 1 } 'a' .. 'z'; my @keys = $k->(\%h); "@keys" eq join ' ', 2, (keys %h) x 2

packed: many rows are written, grow, and are handed back
($m) { $_->[0] /= 2 for @$m; $m->[3][5] = 'far'; push $m->[4]->@*, $m->[0], undef; ($m->[2], [ @$m ]) }
my @m = map { [ 1 .. $_ ] } 1 .. 20; my ($row, $all) = $k->(\@m); ($row == $m[2], $all->[19] == $m[19], \@m)

packed: many rows of strings change places
($m) { @$m = sort { $b->[0] cmp $a->[0] } @$m; $m->[0][1] += 0; return }
my @m = map { [ "row $_", "$_" ] } 1 .. 20; $k->(\@m); JSON::PP::encode_json(\@m)

packed: many records get new fields, and keep the others
($v) { $_->{sum} = $_->{n} + length $_->{name} for @$v; $v->[1]{n} = $v; $v->[2] }
my @v = map { +{ n => $_ / 2, name => "n$_", other => "\x{141}" } } 1 .. 20; my $r = $k->(\@v); ($r == $v[2], delete $v[1]{n} == \@v, \@v)

packed: many objects, of which one gets another class
($v) { $_->{n} *= 2 for @$v; bless $v->[1], 'Other'; ref $v->[2] }
my @v = map { bless { n => $_ }, 'Point' } 1 .. 20; ($k->(\@v), \@v)

perl: an argument is an element of one of many rows
{ my $m = shift; $m->[9][0] = 7; my $first = $_[0]; $first }
my @m = map { [$_] } 1 .. 20; $k->(\@m, $m[9][0])

perl: a hash that `each` is going through
($h) { scalar(() = values %$h) }
my %h = (a => 1, b => 2); my $first = each %h; ($k->(\%h), $first eq each %h)

packed: elements move
($q) { push @$q, shift @$q }
my @q = 1 .. 3; ($k->(\@q), @q)

perl: one of them has a reference to it
($q) { shift @$q }
my @q = 1 .. 3; my $r = \$q[1]; $k->(\@q); $$r = 9; @q

perl: or is in a list
($q) { shift @$q }
my @q = 1 .. 3; "@{[ $q[0], $k->(\@q) ]}"

perl: an argument is an element
{ my $v = shift; $v->[0] = 7; my $first = $_[0]; $first }
my @v = (1); $k->(\@v, $v[0])

perl: an outer variable is an element
($v) { $v->[0]++; $outer }
my @v = (1); local *outer = \$v[0]; $k->(\@v)

perl: or an argument
{ $outer++; 0 + $_[0] }
$k->($outer)

perl: an argument is autovivified
{ push @{ $_[0] }, 1; return }
my %h; $k->($h{new}); \%h

packed: a loop has a value
($n) { for (my $i = 0; $i < $n; $i++) { $outer += $i } }
([ $k->(3) ], scalar $k->(3))

packed: a new hash keeps the order in which it was listed
($n) { my %of; $of{$_} = 2 * $_ for 1 .. $n; (\%of, values %of) }
my ($of, @values) = $k->(40); "@values" eq join ' ', map { 2 * $_ } keys %$of

packed: a new hash that was not listed
($n) { my %of; $of{$_} = 2 * $_ for 1 .. $n; \%of }
$k->(40)->{7}

perl: a store over a weak reference makes it strong
($list, $row) { $list->[$_] = $row for 0 .. 1; 1 }
my $row = [1]; my @list = ($row) x 2; Scalar::Util::weaken($_) for @list; $k->(\@list, $row); undef $row; map { defined } @list

packed: $! is left alone
($n) { $n + 1 }
local $! = 2; $k->(1); 0 + $!
CASES
    my ($runner, $name, $sub, $use) = $case =~ /\A (\w+):[ ] (.*) \n (.*) \n (.*)/x;
    my ($plain, $marked, $caller) = map { eval qq{#line 1 "case"\nreturn sub $_} // BAIL_OUT("$name: $@") } $sub, ":Kernel $sub", "(\$k) { $use }";
    is outcome_of($marked, $caller), outcome_of($plain, $caller), $name;
    is(PerCUDA::runner($marked)->engine, $runner eq 'perl' ? 'perl' : engine(), "    by $runner");
}

done_testing;
