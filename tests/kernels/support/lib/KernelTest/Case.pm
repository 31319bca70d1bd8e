package KernelTest::Case;

# A kernel file, and the expectations in its comments.
use v5.26;
use warnings;

use List::Util qw(any);

my $KEYS = join q{|}, qw(args error or-error tolerance engines reference);

sub load {
    my ($class, $path) = @_;
    open my $file, '<', $path or die "$path: $!\n";
    my @lines = map { s/\r?\n\z//xr } <$file>;
    close $file;

    my $self = bless { runs => [], places => [], loops => [] }, $class;
    $self->{is_grid} = "@lines" =~ /Kernel [(] [^)]* \b size \b/x;
    $self->read_line($lines[ $_ - 1 ], $_) for 1 .. @lines;
    die "$path has no `# args:` line\n" if !$self->runs;
    return $self;
}

sub read_line {
    my ($self, $line, $number) = @_;
    if (my ($key, $value) = $line =~ /\A [#] [ ] ($KEYS) : [ ]* (.*) \z/x) {
        $key eq 'args' ? push $self->{runs}->@*, [ split q{ }, $value ] : ($self->{$key} = $value);
    }
    push $self->{loops}->@*, map { +{ line => $number, verdict => $_ } } $line =~ /[#] [ ] <- [ ] (parallel|serial) \b/x;
    push $self->{places}->@*, { line => $number } if $line =~ /[#] [ ] <- [ ] error \b/x;
    push $self->{places}->@*, { line => $number - 1, column => 1 + index $line, q{^} }
      if $line =~ /\A [ ]* [#] [ ]* \^ [ ] error \b/x;
    return;
}

sub runs          { my ($self) = @_; return $self->{runs}->@* }
sub error_places  { my ($self) = @_; return $self->{places}->@* }
sub is_grid       { my ($self) = @_; return $self->{is_grid} }
sub loop_marks    { my ($self) = @_; return $self->{loops}->@* }
sub reference     { my ($self) = @_; return $self->{reference} // 'perl' }
sub tolerance     { my ($self) = @_; return $self->{tolerance} // 0 }
sub must_fail     { my ($self) = @_; return defined $self->{error} }
sub may_fail      { my ($self) = @_; return defined $self->{'or-error'} }
sub error_pattern { my ($self) = @_; return $self->{error} // $self->{'or-error'} }

sub is_meant_for {
    my ($self, $engine) = @_;
    return any { $_ eq $engine } split /[ ,]+/x, $self->{engines} // $engine;
}

# The first run with each set of declared types.
sub runs_of_distinct_types {
    my ($self) = @_;
    my %seen;
    return grep { !$seen{ join q{ }, map { /\A ([\w:]+) =/x } $_->@* }++ } $self->runs;
}

1;
